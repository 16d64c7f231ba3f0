"""Why an episode ends."""

import re
from typing import Literal

from events.values import Ending

Cause = Literal[
    "won",
    # Each of these is named after the setting under [limits] that was reached.
    "max_actions",
    "level_action_multiple",
    "max_seconds",
    "max_cost",
    "max_cost_per_game",
    "max_deliberations",
    "max_failed_calls",
    "max_idle_replies",
    "max_calls_per_deliberation",
    "gave_up",
    "recording_ended",
    "stopped",
    "player_failed",
    "provider_unavailable",
    "game_failed",
    "service_unavailable",
    "service_failed",
    "actor_died",
    "harness_failed",
    # Format 1 did not say what kind of fault it was.
    "unknown_fault",
]

# After these a resume can go on with the same play, so the run's scorecard is left open.
INTERRUPTIONS: tuple[Cause, ...] = ("provider_unavailable", "service_unavailable", "actor_died")
# These faults say nothing about the player or the game, and are expected to pass.
PASSING_FAULTS: tuple[Cause, ...] = (*INTERRUPTIONS, "service_failed")
_LASTING_FAULTS = ("player_failed", "game_failed", "harness_failed", "unknown_fault")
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


def ending_of(cause: Cause) -> Ending:
    """The broad class of a cause, which reports show as `ending`."""
    if cause in PASSING_FAULTS or cause in _LASTING_FAULTS:
        return "fault"
    return "won" if cause == "won" else "cancelled" if cause == "stopped" else "limit"


def cause_in_format_1(ending: object, detail: object) -> Cause:
    """Format 1 stored only the broad class and a sentence, so the cause is read from those."""
    if ending != "limit":
        return "won" if ending == "won" else "stopped" if ending == "cancelled" else "unknown_fault"
    limits = _LIMITS_IN_FORMAT_1.items()
    return next((cause for cause, text in limits if re.fullmatch(text, str(detail))), "gave_up")
