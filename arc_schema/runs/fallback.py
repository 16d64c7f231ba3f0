"""Schema's rule that a first attempt which ends under the mark is played again."""

import math

from configs.schema import Config
from events.endings import PASSING_FAULTS
from events.episode import Episode
from scoring.report import score_attempt


def is_due(config: Config, first: Episode) -> bool:
    """The mark is a percentage of the metric's range.

    An attempt that was interrupted has not had its chance yet, and waits for a resume.
    """
    if not config.fallback or not first.ending or first.fork:
        return False
    if first.ending.cause in ("stopped", *PASSING_FAULTS):
        return False
    result = score_attempt(first)
    lowest, highest = result.metric.bounds
    if result.metric.favours_stopping or math.isinf(highest):
        # No share of such a range tells a good play from one that did nothing.
        return result.status != "won"
    mark = lowest + config.fallback.below * (highest - lowest) / 100
    return result.score is not None and result.score < mark
