"""Reads the events of earlier formats as today's. Stored rows are never rewritten.

Each format has only added kinds of event, and fields whose defaults say what was true before. So
most rows are read as they are, and the exceptions are here.

Format 2 gave an ending its `cause`. Format 3 took the ARC service's cookies out of the log, and
tells a step that could not be checked from a miss.
"""

import re

import orjson

from events.backtests import EXPECTATION_FAILED, Check
from events.endings import Cause
from events.types import EpisodeEnded, Event, StepJudged, parse_event

_LIMITS_IN_FORMAT_1: dict[Cause, str] = {
    "max_actions": r"the limit of \d+ actions was reached",
    "level_action_multiple": "the level's action limit was reached",
    "max_seconds": "the time limit was reached",
    "max_cost": "the run's cost limit was reached",
    "max_deliberations": r"the limit of \d+ deliberations was reached",
    "max_failed_calls": r"\d+ tool calls in a row failed",
    "max_idle_replies": r"\d+ replies in a row refused, or called no tool",
    "max_calls_per_deliberation": r"\d+ tool calls went by without a commit",
    "recording_ended": "the recording has no more actions|the file ends here"
    "|Schema's run finished without a win|a RESET restarted the game",
}


def read_event(body: str | bytes) -> Event:
    return upgraded(parse_event(body))


def upgraded(event: Event) -> Event:
    if event.kind == "episode_ended" and "cause" not in event.model_fields_set:
        return event.model_copy(update={"cause": _cause_in_format_1(event)})
    if event.kind == "step_judged" and event.check and event.check.error:
        return _without_false_miss(event, event.check)
    return event


def _without_false_miss(verdict: StepJudged, check: Check) -> StepJudged:
    """Formats 1 and 2 stored a check that ran out of time, or lost its sandbox, as a miss."""
    if check.loaded or not check.mismatch or EXPECTATION_FAILED in check.mismatch.causes:
        return verdict
    unchecked = check.model_copy(update={"checked": False, "mismatch": None})
    stop = "unchecked" if verdict.stop == "miss" else verdict.stop
    return verdict.model_copy(update={"check": unchecked, "stop": stop})


def _cause_in_format_1(ending: EpisodeEnded) -> Cause:
    """Format 1 stored only the broad class and a sentence, so the cause is read from those."""
    if ending.reason == "limit":
        limits = _LIMITS_IN_FORMAT_1.items()
        return next((c for c, text in limits if re.fullmatch(text, ending.detail)), "gave_up")
    causes: dict[str, Cause] = {"won": "won", "cancelled": "stopped"}
    return causes.get(ending.reason, "unknown_fault")


def cookies_in(body: str) -> dict[str, str]:
    """Return what a `cookies_changed` row holds, with which its run can still be resumed."""
    return dict(orjson.loads(body).get("cookies", {}))
