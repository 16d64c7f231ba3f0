"""When a program of the player's own would pay, under the gate that asks for none."""

from typing import Literal

from events.actions import RESET_ID
from events.episode import Episode
from events.types import FrameObserved, ProgramOffered

_RECENT, _MISSES, _UNEXPLAINED, _RESETS, _REPEATS, _LONG_LEVEL = 40, 4, 15, 2, 25, 100
# A second offer waits for this many actions, and each later one for twice as many.
_FIRST_PAUSE = 60
_REASONS = {
    "misses": "The learned rules keep missing.",
    "abstentions": "No simple rule explains many of the last steps.",
    "waste": "Many of the last actions were undone, or led back to frames seen before.",
    "length": "This level is long.",
}


def program_offer(episode: Episode) -> ProgramOffered | None:
    policy, earlier = episode.policy, episode.program_offers
    if policy.gate != "learned" or "write_code" in policy.removed_tools:
        return None
    if episode.final or episode.source is not None:
        return None
    if earlier and episode.steps < earlier[-1].step + (_FIRST_PAUSE << len(earlier) - 1):
        return None
    reason = _reason(episode)
    return ProgramOffered(step=episode.steps, reason=reason) if reason else None


def offer_text(offer: ProgramOffered) -> str:
    return (
        f"{_REASONS[offer.reason]} A program may pay now: write_code only what you know better, "
        "and return learned(b, action) for the rest."
    )


def _reason(episode: Episode) -> Literal["misses", "abstentions", "waste", "length"] | None:
    first = max(episode.level_began_at_step, episode.steps - _RECENT) + 1
    steps = episode.timeline[first:]
    checks = [check for step in steps if (check := episode.verdicts[step.step].rules)]
    if sum(check.mismatch is not None for check in checks) >= _MISSES:
        return "misses"
    if sum(check.unexplained for check in checks) >= _UNEXPLAINED:
        return "abstentions"
    frames = [step.frames for step in steps if isinstance(step, FrameObserved)]
    resets = sum(step.action.id == RESET_ID for step in steps)
    if resets >= _RESETS or len(frames) - len(set(frames)) >= _REPEATS:
        return "waste"
    return "length" if episode.steps - episode.level_began_at_step >= _LONG_LEVEL else None
