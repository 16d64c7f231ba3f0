"""How many actions a level's budget still allows, once a bar has been seen to run out."""

from math import inf

from arc_agent.players.builtin.bars import LONGEST_TICK, Bar
from arc_agent.players.builtin.history import Transition
from events.frames import Grid


class Clock:
    def __init__(self, bars: tuple[Bar, ...]) -> None:
        self._bar = bars[0] if bars else None
        self._full = self._left = self._burnt = self._actions = self._longest_tick = 0
        self._binds = False

    @property
    def actions_left(self) -> float:
        return self._actions_in(self._left)

    @property
    def actions_after_reset(self) -> float:
        return self._actions_in(self._full)

    def _actions_in(self, cells: int) -> float:
        return cells * self._actions / self._burnt if self._binds and self._burnt else inf

    def restart(self, grid: Grid) -> None:
        if self._bar:
            self._full = self._left = self._bar.cells_left(grid)

    def ran_out(self, seen: Transition) -> bool:
        """Whether the step's outcome is the budget's doing, and says nothing of the action."""
        if self._bar is None:
            return False
        before, self._left = self._bar.cells_left(seen.before), self._bar.cells_left(seen.after)
        over = before <= self._longest_tick and (seen.died or self._left > before)
        self._binds |= over
        return over

    def tick(self, seen: Transition) -> None:
        if self._bar and (burnt := self._bar.cells_left(seen.before) - self._left) >= 0:
            self._burnt += burnt
            self._actions += 1
            self._longest_tick = max(self._longest_tick, min(burnt, LONGEST_TICK))
