"""Counts the changed cells that a world model left unclaimed, and finds those that a timer made.

A timer is no rule of the game, however many cells it changes. It is known by its place, at the
frame's edge and further out than any change that was claimed, and by how often it ticks.
"""

import numpy as np
from numpy.typing import NDArray

from worldmodel.perception.components import extent
from worldmodel.predictions import Mask

_EDGE = 10
_STEPS_A_TICK = 3


class Claims:
    """Only `drawn` frames have timers, and only while they keep their shape."""

    def __init__(self, drawn: bool) -> None:
        self.changed, self._drawn = 0, drawn
        self._unclaimed = np.zeros((0, 0), np.int32)
        self._ever_claimed = np.zeros((0, 0), bool)
        self._steps = self._ticks = 0
        # The cells that changed on each step on which none of them was claimed.
        self._blind_steps: dict[int, NDArray[np.intp] | None] = {}

    def add(self, position: int, changed: Mask, claimed: Mask | None, claimed_count: int) -> None:
        self.changed += (count := int(np.count_nonzero(changed)))
        if self._drawn and changed.shape != self._unclaimed.shape:
            self._drawn = not self._steps
            self._unclaimed, self._ever_claimed = (
                np.zeros_like(changed, np.int32),
                np.zeros_like(changed),
            )
        if count and not claimed_count:
            self._blind_steps[position] = np.flatnonzero(changed) if self._drawn else None
        if not self._drawn:
            return
        self._steps += 1
        if claimed is not None:
            self._ever_claimed |= claimed
        if count := count - claimed_count:
            unclaimed = changed if claimed is None else changed & ~claimed
            self._unclaimed += unclaimed
            self._ticks += bool(count > np.count_nonzero(unclaimed[_EDGE:-_EDGE, _EDGE:-_EDGE]))

    def by_timers(self) -> int:
        return int(self._unclaimed[self._timers()].sum())

    def unclaimed_steps(self) -> list[int]:
        """The steps that changed more than a timer, with nothing claimed."""
        timers = self._timers().ravel()
        blind = self._blind_steps.items()
        return [step for step, cells in blind if not self._drawn or not timers[cells].all()]

    def _timers(self) -> Mask:
        timers = np.zeros_like(self._ever_claimed)
        if self._ever_claimed.any() and self._ticks * _STEPS_A_TICK >= self._steps:
            rows, columns = (
                slice(min(span.start, _EDGE), max(span.stop, length - _EDGE))
                for span, length in zip(extent(self._ever_claimed), timers.shape, strict=True)
            )
            timers[:], timers[rows, columns] = True, False
        return timers
