"""One bar: a row of units that are spent in order, from one end."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.bars.rates import Rate
from worldmodel.contract import Grid

# A row that follows `events` shows something of the game's own, such as the keys that are held.
Follows = Literal["actions", "lives", "level", "events"]
# Two ticks could be a piece of the game that happens to shrink.
_TICKS_TO_TRUST = 3


@dataclass(eq=False)
class Bar:
    """`ys` and `xs` give each unit's cells, in the order of spending, and `full` their colours.

    A unit is a slice across a solid bar, or one pip of a row of pips.
    """

    ys: NDArray[np.intp]
    xs: NDArray[np.intp]
    full: Grid
    follows: Follows = "actions"
    spent: int = 0
    ticks: int = 0
    refills: int = 0
    # Some bars start over in a new colour when they are spent, and then are no limit.
    laps: int = 0
    wraps: bool = False
    unreadable: int = 0
    rate: Rate | None = None
    shown: Grid = field(init=False)
    _lap_full: Grid = field(init=False)
    _spent_look: Grid | None = None

    def __post_init__(self) -> None:
        self.shown = self._lap_full = self.full

    def __len__(self) -> int:
        return len(self.full)

    @property
    def trusted(self) -> bool:
        return self.ticks >= (_TICKS_TO_TRUST if self.follows == "actions" else 1)

    @property
    def actions_left(self) -> int | None:
        return self.rate.actions_left if self.rate and self.trusted and not self.wraps else None

    @property
    def settled(self) -> bool:
        return self.rate is not None and self.rate.settled

    @property
    def nearly_spent(self) -> bool:
        """Whether the next action may be its last. The count of actions left can be one out."""
        left = self.actions_left
        return left is not None and (left <= 2 or self.spent >= len(self) - 1)

    @property
    def box(self) -> tuple[int, int, int, int]:
        """As x, y, width, height."""
        x, y = int(self.xs.min()), int(self.ys.min())
        return x, y, int(self.xs.max()) - x + 1, int(self.ys.max()) - y + 1

    def read(self, grid: Grid) -> int | None:
        """How many units are spent, or None if the cells do not look like this bar."""
        differs = (grid[self.ys, self.xs] != self._lap_full).any(axis=1)
        spent = int(np.count_nonzero(differs))
        return spent if differs[:spent].all() or self.follows == "events" else None

    def predict(self, action_id: int) -> Grid:
        """The colours of its cells after an action."""
        cells = self.shown.copy()
        if self.rate and self._spent_look is not None:
            cells[self.spent : self.rate.predict(action_id) - self.laps * len(self)] = (
                self._spent_look
            )
        return cells

    def see(self, grid: Grid, action_id: int, idle: bool) -> None:
        """Take in an ordinary step. `idle` says that nothing but bars changed."""
        cells, spent = grid[self.ys, self.xs], self.read(grid)
        restarts = spent is None or (spent == len(self) and (cells != self.shown).any())
        if self.spent == len(self) and restarts and self.rate:
            self._lap_full, self.laps, self.spent, self.wraps = self.shown, self.laps + 1, 0, True
            spent = self.read(grid)
        self.unreadable = self.unreadable + 1 if spent is None else 0
        if spent is None:
            return
        total = self.laps * len(self) + spent
        if spent < self.spent and self.follows != "events":
            self.refills += 1
            if self.rate:
                self.rate.restart(total)
        elif self.rate:
            self.rate.see(action_id, idle, total)
        self._show(cells, spent)

    def restart(self, grid: Grid) -> bool:
        """Take in a level's first frame, or the frame after RESET. False if the bar is gone."""
        self._lap_full, self.laps = self.full, 0
        if (spent := self.read(grid)) is None or (spent and self.follows in ("actions", "events")):
            return False
        if self.rate:
            self.rate.restart(spent)
        self._show(grid[self.ys, self.xs], spent)
        return True

    def _show(self, cells: Grid, spent: int) -> None:
        if spent > self.spent:
            self.ticks += 1
            self._spent_look = cells[spent - 1]
        self.shown, self.spent = cells, spent
