"""RHAE, as the toolkit's scorecard computes it."""

from collections.abc import Sequence
from typing import Literal

Rules = Literal["current", "launch"]
_LEVEL_CAP = {"current": 115.0, "launch": 100.0}


def level_score(baseline: int, actions: int, rules: Rules = "current") -> float:
    return min((baseline / actions) ** 2 * 100, _LEVEL_CAP[rules])


def level_scores(
    baselines: Sequence[int], cleared: Sequence[int], rules: Rules = "current", levels: int = 0
) -> list[float]:
    """A score for each baseline, or none unless there is a positive one for each of `levels`."""
    if len(baselines) < max(1, levels, len(cleared)) or min(baselines) <= 0:
        return []
    earned = [level_score(*pair, rules) for pair in zip(baselines, cleared, strict=False)]
    return earned + [0.0] * (len(baselines) - len(earned))


def game_score(
    baselines: Sequence[int], cleared: Sequence[int], rules: Rules = "current", levels: int = 0
) -> float | None:
    """None where the baselines are missing, do not cover the levels, or are not all positive."""
    if not (scores := level_scores(baselines, cleared, rules, levels)):
        return None
    earned = 0.0
    for weight, score in enumerate(scores, 1):
        earned += score * weight
    weights = sum(range(1, len(scores) + 1))
    return min(earned / weights, sum(range(1, len(cleared) + 1)) / weights * 100)


def points_lost(scores: Sequence[float]) -> list[float]:
    """What each level cost its game, from the levels' scores. The sum is 100 less the game's score.

    A level above 100 makes up for the slow levels, each in proportion, and never for one that was
    not cleared.
    """
    weights = sum(range(1, len(scores) + 1))
    gaps = [(100 - score) * weight / weights for weight, score in enumerate(scores, 1)]
    cleared = [gap for gap, score in zip(gaps, scores, strict=True) if score]
    slow = sum(gap for gap in cleared if gap > 0)
    left = max(sum(cleared), 0) / slow if slow else 0
    return [max(gap, 0) * left if score else gap for gap, score in zip(gaps, scores, strict=True)]
