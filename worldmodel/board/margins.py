"""The pixels of a level that letters do not stand for."""

import numpy as np
from numpy.typing import NDArray

from worldmodel.contract import Grid


class Margins:
    """`bars` are the cells of bars, and `ever_changed` those that have changed on this level.

    Each level has its own, so a board of an earlier level is still drawn as it was then.
    """

    def __init__(self, first: Grid, drawn: bool = True) -> None:
        self.bars: NDArray[np.bool_] = np.zeros(first.shape, dtype=bool)
        self.ever_changed = self.bars
        self._first, self._edges = first, _edge_lines(first) if drawn else self.bars

    @property
    def hidden(self) -> NDArray[np.bool_]:
        """The pixels that are no part of the board: bars, and edge lines that may prove to be."""
        return self.bars | self._edges

    def see(self, grid: Grid, bars: NDArray[np.bool_]) -> None:
        self.bars, self.ever_changed = bars, self.ever_changed | (grid != self._first)


def _edge_lines(grid: Grid) -> NDArray[np.bool_]:
    """Outermost rows and columns of one colour that stand out from the line beside them."""
    lines = np.zeros(grid.shape, dtype=bool)
    for quarter in range(4 if min(grid.shape) > 2 else 0):
        view = np.rot90(grid, quarter)
        if (view[0, 1:-1] == view[0, 1]).all() and (view[0] != view[1]).mean() > 0.5:
            np.rot90(lines, quarter)[0] = True
    return lines
