"""What an event says in the feed of an agent's thinking."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from arc_schema.viewer.revisions import Line, compare
from events import types as e
from events.actions import Action
from events.backtests import Backtest
from events.values import Call, CodeError
from events.worlds import World

Entry = dict[str, Any]
_TOLD = {"briefing": "Briefing", "nudge": "Reminder", "handover": "Handover"}
_WHY_OFFERED = {
    "misses": "the learned rules keep missing",
    "abstentions": "the learned rules leave many steps unpredicted",
    "waste": "many actions have been wasted",
    "length": "the level has taken long",
}


def entry_for(event: e.Event, world: World) -> Entry | None:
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
            return _search(event, world)
        case e.ActionsCommitted():
            return {
                "kind": "commit",
                "actions": _named(event.actions, world),
                "plan": event.plan_id,
            }
        case e.CommitRefused():
            return {"kind": "refusal", "actions": _named(event.actions, world)}
    return notice(text) if (text := _notice(event)) else None


def notice(text: str) -> Entry:
    return {"kind": "notice", "text": text}


def _named(actions: Iterable[Action], world: World) -> list[str]:
    return [*map(world.written, actions)]


def _notice(event: e.Event) -> str | None:
    match event:
        case e.ModelSwapped():
            return f"Model swapped to {event.model} ({event.reason})."
        case e.SwapRequested():
            return f"The user asked that {event.model} take over."
        case e.ProgramOffered():
            return f"The player was told that a program would pay: {_WHY_OFFERED[event.reason]}."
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
    if edits := _edits(given.get("edits")):
        del arguments["edits"]
    shown = {"note": note, "arguments": [*arguments.items()], "edits": edits}
    return {"kind": "call", "tool": call.tool, **shown}


def _edits(given: object) -> list[list[Line]]:
    """The log has a call as it was made. Anything but a list of edits is shown as it is."""
    diffs: list[list[Line]] = []
    for edit in given if isinstance(given, list) else []:
        match edit:
            case {"old": str(old), "new": str(new)} if len(edit) == 2:
                diffs.append([(sign, None, text) for sign, _, text in compare(old, new)])
            case _:
                return []
    return diffs


def _backtest(report: Backtest) -> Entry:
    return {
        **report.model_dump(include={"loaded", "certified", "checked", "exact", "claimed"}),
        "untested": report.untested,
        "skipped": sum(report.skipped.values()),
        "wrong": report.wrong,
        "unknowns": [*report.unknowns.items()],
        "errors": [error_text(error) for error in report.errors],
    }


def _search(event: e.WorldModelSearched, world: World) -> Entry:
    shown = {"outcome", "shortest", "stopped", "states", "seconds", "untested", "rivals"}
    return {
        "kind": "search",
        "experiment": event.experiment,
        "offered": event.offered,
        "goal": event.goal,
        "plan": _named(event.report.plan, world),
        "unknown_edges": event.report.unknown_edges,
        "probe": event.report.probe and event.report.probe.question,
        "errors": [error_text(error) for error in event.report.errors],
        **event.report.model_dump(include=shown),
    }
