"""Finds the steps on which one frame and one action gave two outcomes."""

import numpy as np

from events.actions import Action
from worldmodel.contract import DecodedStep, Grid
from worldmodel.faults import Json
from worldmodel.predictions import Mask

_KEPT = 3


class Outcomes:
    """`found` has the first few pairs of which the world model missed a step.

    No frame is looked at until the first miss, so an exact world model pays nothing for this.
    """

    def __init__(self) -> None:
        self.found: list[Json] = []
        self._told: set[object] = set()
        self._waiting: list[tuple[int, DecodedStep, DecodedStep, Mask | None]] = []
        # For each frame and action: its outcomes, each with its first step and whether it missed.
        self._seen: dict[tuple[int, int, Action], tuple[tuple[int, int, bool], ...]] = {}

    def add(
        self,
        position: int,
        before: DecodedStep,
        after: DecodedStep,
        bars: Mask | None,
        missed: bool,
    ) -> Json | None:
        """Return this step with an earlier one that went otherwise, if either was missed."""
        if not missed and not self._seen:
            self._waiting.append((position, before, after, bars))
            return None
        for earlier in self._waiting:
            self._note(*earlier, False)
        self._waiting.clear()
        return self._note(position, before, after, bars, missed)

    def _note(
        self,
        position: int,
        before: DecodedStep,
        after: DecodedStep,
        bars: Mask | None,
        missed: bool,
    ) -> Json | None:
        question = before.level, _digest(before.grid, bars), after.action
        answer = hash(
            (_digest(after.grid, bars), after.level, after.dead, after.won, str(after.reward))
        )
        earlier = self._seen.get(question, ())
        others = (step for other, step, wrong in earlier if other != answer and (missed or wrong))
        other = next(others, None)
        pair = None if other is None else {"steps": [other, position], "action": str(after.action)}
        if len(earlier) < _KEPT and all(known != answer for known, _, _ in earlier):
            self._seen[question] = (*earlier, (answer, position, missed))
        if pair and len(self.found) < _KEPT and question not in self._told:
            self._told.add(question)
            self.found.append(pair)
        return pair


def _digest(grid: Grid | None, bars: Mask | None) -> int:
    if grid is None:
        return 0
    shown = grid if bars is None or bars.shape != grid.shape else np.where(bars, 0, grid)
    return hash((grid.shape, shown.tobytes()))
