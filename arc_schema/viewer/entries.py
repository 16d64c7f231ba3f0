"""What an event says in the feed of an agent's thinking."""

from base64 import b64encode
from typing import Any

from pydantic_core import to_json

from events import types as e
from events.backtests import Backtest
from events.values import Call, CodeError

Entry = dict[str, Any]
_TOLD = {"briefing": "Briefing", "nudge": "Reminder", "handover": "Handover"}


def entry_for(event: e.Event) -> Entry | None:
    match event:
        case e.ConversationOpened():
            return _told(f"System prompt for {event.model}", event.system, b"")
        case e.AgentTold():
            return _told(_TOLD[event.purpose], event.text, event.image)
        case e.ModelReplied() if event.text or event.reasoning:
            return {"kind": "reply", "reasoning": event.reasoning, "text": event.text}
        case e.ToolCalled():
            return _call(event.call)
        case e.WorldModelBacktested():
            return {"kind": "backtest", "revision": event.revision, **_backtest(event.report)}
        case e.WorldModelSearched():
            return _search(event)
        case e.ActionsCommitted():
            return {"kind": "commit", "actions": [*map(str, event.actions)], "plan": event.plan_id}
    notice = _notice(event)
    return {"kind": "notice", "text": notice} if notice else None


def _notice(event: e.Event) -> str | None:
    match event:
        case e.ModelSwapped():
            return f"Model swapped to {event.model} ({event.reason})."
        case e.EpisodeForked():
            return f"Forked here from {event.parent_stream}, to go on with {event.model}."
        case e.EpisodeResumed():
            return "The run was resumed."
        case e.DoubtRaised():
            return (
                f"Slow progress on level {event.level + 1}: the agent is told to doubt its model."
            )
        case e.ModelCallFailed():
            return f"The call to {event.model} failed ({event.cause}): {event.detail}"
        case e.ActionRefused():
            return f"An action was refused: {event.reason}"
    return None


def answer_for(event: e.ToolAnswered) -> Entry:
    return {"text": event.text, "failed": event.is_error, "image": b64encode(event.image).decode()}


def error_text(error: CodeError) -> str:
    places = {"step": error.step, "line": error.line}
    where = ", ".join(f"{name} {number}" for name, number in places.items() if number is not None)
    return f"{where}: {error.message}" if where else error.message


def _told(title: str, text: str, image: bytes) -> Entry:
    return {"kind": "told", "title": title, "text": text, "image": b64encode(image).decode()}


def _call(call: Call) -> Entry:
    given = call.arguments if isinstance(call.arguments, dict) else {"unparsed": call.arguments}
    arguments = {
        name: value if isinstance(value, str) else to_json(value).decode()
        for name, value in given.items()
        if value is not None
    }
    note = arguments.pop("note", "")
    return {"kind": "call", "tool": call.tool, "note": note, "arguments": [*arguments.items()]}


def _backtest(report: Backtest) -> Entry:
    return {
        **report.model_dump(include={"loaded", "certified", "checked", "exact", "claimed"}),
        "untested": report.untested,
        "skipped": sum(report.skipped.values()),
        "wrong": report.wrong,
        "unknowns": [*report.unknowns.items()],
        "errors": [error_text(error) for error in report.errors],
    }


def _search(event: e.WorldModelSearched) -> Entry:
    shown = {"outcome", "plan", "shortest", "stopped", "states", "seconds", "untested", "rivals"}
    return {
        "kind": "search",
        "experiment": event.experiment,
        "goal": event.goal,
        "errors": [error_text(error) for error in event.report.errors],
        **event.report.model_dump(include=shown),
    }
