"""The timeline, as the board reader takes it in and as transitions between frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arc_agent.players.builtin.clock import Clock
from events.actions import RESET_ID, Action
from events.frames import Grid
from events.worlds import World
from worldmodel.board.reader import BoardReader
from worldmodel.contract import DecodedStep


class Transition(NamedTuple):
    """`after` stays in the level: on a level-up it is the first frame of the action.

    If the bar `ran_out`, the outcome says nothing of the action.
    """

    action: Action
    after: Grid
    died: bool
    ran_out: bool


class Sight(NamedTuple):
    """What one step showed. There is no grid where the frame was lost.

    A RESET has no transition, and nor have the steps around a lost frame.
    """

    transition: Transition | None
    grid: Grid | None
    level: int
    legal: Sequence[int]


class History:
    """`bar_cells` has, for each level, the cells that were ever taken for a bar's."""

    def __init__(self, world: World) -> None:
        self.world, self.reader = world, BoardReader(world=world)
        self.clock = Clock(self.reader.bars)
        self.sights: list[Sight] = []
        self.bar_cells: dict[int, NDArray[np.bool_]] = {}
        self._first_grids: dict[int, Grid] = {}

    def append(self, step: DecodedStep) -> None:
        self.reader.see(step)
        self.clock.see(step)
        last, transition = self.sights[-1] if self.sights else None, None
        if step.grid is not None:
            self._mark_bars(step.grid, step.level)
            if last and last.grid is not None and step.action.id != RESET_ID:
                after = step.frames[0].copy() if step.level > last.level else step.grid
                transition = Transition(step.action, after, step.dead, self.clock.ran_out)
        self.sights.append(Sight(transition, step.grid, step.level, step.legal))

    def without_bars(self, grid: Grid, level: int) -> Grid:
        """The grid with its bars as the level's first frame showed them."""
        if level not in self.bar_cells:
            return grid
        return np.where(self.bar_cells[level], self._first_grids[level], grid)

    def _mark_bars(self, grid: Grid, level: int) -> None:
        self._first_grids.setdefault(level, grid)
        for bar in self.reader.bars.found:
            if bar.trusted and bar.follows in ("actions", "lives"):
                cells = self.bar_cells.setdefault(level, np.zeros(grid.shape, dtype=bool))
                cells[bar.ys, bar.xs] = True
