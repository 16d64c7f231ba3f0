"""Counts the changed cells that a world model left unclaimed, and finds those that a timer made.

A timer is no rule of the game, however many cells it changes. It is known by its place, at the
frame's edge and further out than any change that was claimed, and by how often it ticks.
"""

import numpy as np
from numpy.typing import NDArray

from worldmodel.contract import SIDE
from worldmodel.perception.components import extent
from worldmodel.predictions import Mask

_EDGE = 10
_STEPS_A_TICK = 3


class Claims:
    def __init__(self) -> None:
        self.changed = 0
        self._unclaimed = np.zeros((SIDE, SIDE), int)
        self._ever_claimed = np.zeros((SIDE, SIDE), bool)
        self._steps = self._ticks = 0
        # The cells that changed on each step on which none of them was claimed.
        self._blind_steps: dict[int, NDArray[np.intp]] = {}

    def add(self, position: int, changed: Mask, claimed: Mask | None) -> None:
        claimed = np.zeros_like(changed) if claimed is None else claimed
        unclaimed = changed & ~claimed
        self.changed += int(np.count_nonzero(changed))
        self._steps += 1
        self._ever_claimed |= claimed
        if count := np.count_nonzero(unclaimed):
            self._unclaimed += unclaimed
            self._ticks += bool(count > np.count_nonzero(unclaimed[_EDGE:-_EDGE, _EDGE:-_EDGE]))
            if not claimed.any():
                self._blind_steps[position] = np.flatnonzero(changed)

    def by_timers(self) -> int:
        return int(self._unclaimed[self._timers()].sum())

    def unclaimed_steps(self) -> list[int]:
        """The steps that changed more than a timer, with nothing claimed."""
        timers = self._timers().ravel()
        return [step for step, cells in self._blind_steps.items() if not timers[cells].all()]

    def _timers(self) -> Mask:
        timers = np.zeros((SIDE, SIDE), bool)
        if self._ever_claimed.any() and self._ticks * _STEPS_A_TICK >= self._steps:
            rows, columns = (
                slice(min(span.start, _EDGE), max(span.stop, SIDE - _EDGE))
                for span in extent(self._ever_claimed)
            )
            timers[:], timers[rows, columns] = True, False
        return timers
