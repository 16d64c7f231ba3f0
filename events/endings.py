"""Why an episode ends."""

from typing import Literal

from events.values import Ending

Cause = Literal[
    "won",
    # A world with no RESET has ended the episode, by a loss or by its own time limit.
    "lost",
    "out_of_time",
    # Each of these is named after the setting under [limits] that was reached.
    "max_actions",
    "level_action_multiple",
    "max_seconds",
    "max_cost",
    "max_cost_per_game",
    "deadline",
    "max_deliberations",
    "max_tool_calls",
    "max_characters",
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


def ending_of(cause: Cause) -> Ending:
    """The broad class of a cause, which reports show as `ending`."""
    if cause in PASSING_FAULTS or cause in _LASTING_FAULTS:
        return "fault"
    if cause in ("won", "lost"):
        return "won" if cause == "won" else "lost"
    return "cancelled" if cause == "stopped" else "limit"
