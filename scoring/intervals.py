"""The 95% interval of a mean over games. docs/results.md gives its measured coverage."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

_TAIL, _RESAMPLES, _ROUNDING = 0.025, 1999, 1e-9


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def estimate(
    values: Sequence[float], lowest: float, highest: float, paired: bool = False
) -> Estimate:
    """There is a value for each game, within ends that may be infinite. Order makes no difference.

    `paired` values are differences between two arms.
    """
    sample = np.sort(values)
    mean = float(sample.mean())
    # An end that a score has passed is no end.
    lowest = -math.inf if sample[0] < lowest - _ROUNDING else lowest
    highest = math.inf if sample[-1] > highest + _ROUNDING else highest
    if np.ptp(sample) < _ROUNDING:
        low, high = _without_spread(sample, lowest, highest, paired)
    else:
        low, high = _bootstrap(sample)
    return Estimate(mean, min(max(low, lowest), mean), max(min(high, highest), mean))


def _bootstrap(sample: np.ndarray) -> tuple[float, float]:
    """The bootstrap-t, which follows skew. Percentiles of the mean are too narrow on few games."""
    from scipy import stats

    games, mean = len(sample), sample.mean()
    error = sample.std(ddof=1) / games**0.5

    def studentized(resamples: np.ndarray, axis: int) -> Any:
        # The second term keeps a resample of equal scores from dividing by zero.
        variance = (resamples.var(axis, ddof=1) + error**2) / games
        return (resamples.mean(axis) - mean) / np.sqrt(variance)

    below, above = stats.bootstrap(
        [sample],
        studentized,
        n_resamples=_RESAMPLES,
        confidence_level=1 - 2 * _TAIL,
        method="percentile",
        rng=0,
    ).confidence_interval
    # A handful of games has too few different resamples to show its tails.
    student = stats.t.isf(_TAIL, games - 1)
    return float(mean - max(above, student) * error), float(mean + max(-below, student) * error)


def _without_spread(
    sample: np.ndarray, lowest: float, highest: float, paired: bool
) -> tuple[float, float]:
    """Equal values give nothing to resample, yet a share of games unlike them may go unseen.

    Such games may reverse a difference, so that it is told from zero when a sign test tells it.
    """
    value, unseen = float(sample[0]), 1 - _TAIL ** (1 / len(sample))
    least = max(lowest, -value) if paired and value > 0 else lowest
    most = -value if paired and value < 0 else highest
    return value + unseen * (least - value), value + unseen * (most - value)
