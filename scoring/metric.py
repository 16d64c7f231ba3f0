"""What a game is scored by. Scores are averaged only within one scale."""

import math
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, computed_field

from events.values import GameInfo
from events.worlds import Metric


class Scale(BaseModel, frozen=True):
    """A metric with its range, in which None is an end that is not known.

    Returns with different ranges are not alike, so they are different scales.
    """

    name: Metric
    lowest: float | None
    highest: float | None

    @classmethod
    def of(cls, game: GameInfo) -> "Scale":
        """The world's own, unless the user has given baselines to score it against."""
        if game.world.metric == "rhae" or (game.baselines and game.baseline_kind == "given"):
            return RHAE
        if game.world.metric == "success":
            return SUCCESS
        return cls.between("return", *game.world.bounds)

    @classmethod
    def between(cls, name: Metric, lowest: float, highest: float) -> Self:
        return cls(name=name, lowest=finite(lowest), highest=finite(highest))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        if self.name != "return":
            return "RHAE" if self.name == "rhae" else self.name
        ends = range_in_words(self.lowest, self.highest, "z.12g")
        return "return" if ends == "unbounded" else f"return ({ends})"

    @property
    def bounds(self) -> tuple[float, float]:
        lowest, highest = self.lowest, self.highest
        return -math.inf if lowest is None else lowest, math.inf if highest is None else highest

    @property
    def can_fall(self) -> bool:
        """Whether more play can lower a score, as a reward below zero does."""
        return self.name == "return"

    @property
    def favours_stopping(self) -> bool:
        """Whether steps can cost so much that doing nothing beats playing."""
        return self.bounds[0] < 0

    def __str__(self) -> str:
        return self.label


RHAE = Scale(name="rhae", lowest=0.0, highest=100.0)
SUCCESS = Scale(name="success", lowest=0.0, highest=1.0)


def in_order(scales: Iterable[Scale]) -> list[Scale]:
    """Each scale once, with RHAE first."""
    return sorted(set(scales), key=lambda scale: scale.label)


def finite(end: float) -> float | None:
    """JSON has no infinity."""
    return end if math.isfinite(end) else None


def range_in_words(low: float | None, high: float | None, form: str = "z.2f") -> str:
    if low is None:
        return "unbounded" if high is None else f"at most {high:{form}}"
    return f"at least {low:{form}}" if high is None else f"{low:{form}} to {high:{form}}"
