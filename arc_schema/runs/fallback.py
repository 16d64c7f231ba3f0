"""Schema's rule that a first attempt which ends under the mark is played again."""

from configs.schema import Config
from events.endings import PASSING_FAULTS
from events.episode import Episode
from scoring.report import score_attempt


def is_due(config: Config, first: Episode) -> bool:
    """An attempt that was interrupted has not had its chance yet, and waits for a resume."""
    if not config.fallback or not first.ending or first.fork:
        return False
    if first.ending.cause in ("stopped", *PASSING_FAULTS):
        return False
    score = score_attempt(first).score
    return score is not None and score < config.fallback.below
