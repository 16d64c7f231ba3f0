"""Fits how fast a bar runs down: its budget, its rounding, and which actions cost nothing.

Every combination is a hypothesis with a weight. A reading that contradicts a hypothesis lowers its
weight and corrects its count of actions, so one odd step does not spoil the rest of a level.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_LARGEST_BUDGET = 640
# What is added before rounding down: down, up, half up, half down, and half to even.
_ROUNDINGS = np.array([1e-6, 1 - 1e-6, 0.5 + 1e-6, 0.5 - 1e-6, 0.5])
_ROUNDING_WEIGHTS = np.array([0.5, 0.5, 0.1, 0.1, 1.0])
_TO_EVEN = 4
# The ids of the actions that are free. _IDLE stands for an action that changed nothing else.
_IDLE = 8
_FREE = ((), (_IDLE,), (5,), (6,), (7,), (1, 2, 3, 4), (5, 6, 7))
_FREE_WEIGHTS = np.array([1, 0.1, 0.02, 0.02, 0.02, 0.01, 0.01])
_IS_FREE = np.array([[kind in free for free in _FREE] for kind in range(_IDLE + 1)])
_CONTRADICTED, _NEGLIGIBLE, _MOST_KEPT = 0.002, 1e-7, 1500
_DOUBT = 0.5
# With fewer ticks on a level, the fit rests on a guess that the budget is round or as it was.
_TICKS_TO_SETTLE = 3


class Rate:
    """The fit for one bar on one level. `earlier` is the fit of the level before."""

    def __init__(self, length: int, earlier: "Rate | None" = None) -> None:
        self._length = length
        weights = _budget_weights(length)[:, None, None] * np.outer(*_habits(earlier))
        if earlier:
            weights[earlier.budget - 1] *= 4
        kept = np.nonzero(weights > weights.max() * 1e-4)
        self._budget, self._rounding, self._free = kept[0] + 1, kept[1], kept[2]
        self._weight = weights[kept] / weights.max()
        self._count = np.zeros(len(self._weight), dtype=int)
        self._ticks = self._shown = 0

    @property
    def budget(self) -> int:
        """The likeliest number of actions that a full bar lasts."""
        return int(np.bincount(self._budget, self._weight).argmax())

    @property
    def actions_left(self) -> int:
        return self._left(0.5)

    @property
    def settled(self) -> bool:
        """Whether the likely hypotheses roughly agree on the actions that are left."""
        agreed = self._left(0.9) - self._left(0.1) <= _DOUBT * self.actions_left + 2
        return agreed and self._ticks >= _TICKS_TO_SETTLE

    def _left(self, quantile: float) -> int:
        left = np.maximum(self._budget - self._count, 0)
        below = np.bincount(left, self._weight).cumsum()
        return int(np.searchsorted(below, below[-1] * quantile))

    def predict(self, action_id: int) -> int:
        """The likeliest number of spent units after an action that has some effect."""
        spent = self._spent(self._count + ~_IS_FREE[action_id][self._free])
        return int(np.bincount(spent, self._weight).argmax())

    def see(self, action_id: int, idle: bool, spent: int) -> None:
        self._ticks, self._shown = self._ticks + (spent > self._shown), spent
        free = _IS_FREE[action_id] | (_IS_FREE[_IDLE] & idle)
        self._count += ~free[self._free]
        wrong = self._spent(self._count) != spent
        self._weight[wrong] *= _CONTRADICTED
        self._weight /= self._weight.max()
        kept = np.flatnonzero(self._weight > _NEGLIGIBLE)
        if spent > 2 and len(kept) > _MOST_KEPT:
            kept = np.argpartition(-self._weight, _MOST_KEPT)[:_MOST_KEPT]
        self._budget, self._rounding = self._budget[kept], self._rounding[kept]
        self._free, self._weight = self._free[kept], self._weight[kept]
        self._count = self._count[kept]
        self._correct(spent)

    def restart(self, spent: int) -> None:
        """The bar was refilled, which says nothing about its rate."""
        self._count[:], self._shown = 0, spent
        self._correct(spent)

    def _correct(self, spent: int) -> None:
        """Move each count to the nearest one that gives this reading."""
        edge = (spent - _ROUNDINGS[self._rounding]) * self._budget / self._length
        first = np.maximum(np.ceil(edge), 0)
        last = np.maximum(np.ceil(edge + self._budget / self._length) - 1, first)
        wrong = self._spent(self._count) != spent
        self._count[wrong] = np.clip(self._count, first, last)[wrong]

    def _spent(self, count: NDArray[np.int_]) -> NDArray[np.int_]:
        exact = count * self._length / self._budget
        rounded = np.floor(exact + _ROUNDINGS[self._rounding])
        return np.where(self._rounding == _TO_EVEN, np.rint(exact), rounded).astype(int)


def _habits(earlier: Rate | None) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The weights of the roundings and of the free actions, which a game seldom changes."""
    if earlier is None:
        return _ROUNDING_WEIGHTS, _FREE_WEIGHTS
    weight = earlier._weight / earlier._weight.sum()
    return (
        np.bincount(earlier._rounding, weight, len(_ROUNDINGS)) + 0.02 * _ROUNDING_WEIGHTS,
        np.bincount(earlier._free, weight, len(_FREE)) + 0.02 * _FREE_WEIGHTS,
    )


@cache
def _budget_weights(length: int) -> NDArray[np.float64]:
    """People choose round budgets, or a whole number of cells an action or of actions a cell."""
    budgets = np.arange(1, _LARGEST_BUDGET + 1)
    weights = 1.0 + 5 * (budgets % 5 == 0) + 10 * (budgets % 10 == 0) + 25 * (budgets % 25 == 0)
    weights += 10 * (budgets % 16 == 0) + 40 * ((budgets % length == 0) | (length % budgets == 0))
    shares: NDArray[np.float64] = weights / (budgets + 30)
    return shares
