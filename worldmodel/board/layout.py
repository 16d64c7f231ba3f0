"""What all the boards of one attempt at a level share: the first frame, and how it was read."""

from typing import TYPE_CHECKING, Any

import numpy as np

from worldmodel.board.cells import Cell
from worldmodel.board.floors import FloorGuesser
from worldmodel.board.tiles import Reading
from worldmodel.contract import Grid

if TYPE_CHECKING:
    from worldmodel.board.reader import BoardReader

NOTHING = " "


class Layout:
    """A stack is a text of letters, the lowest first. An empty one shows the floor of its cell."""

    def __init__(self, reader: "BoardReader", frame: Grid, reading: Reading, level: int) -> None:
        self.reader, self.frame, self.reading, self.level = reader, frame.copy(), reading, level
        self.lattice, self.margins = reader.lattice, reader.margins
        self.on_grid = self.lattice.size > 1
        self.stacks = {cell: look.floor + look.letter for cell, look in reading.items()}
        self.places: dict[str, list[Cell]] = {}
        for cell, look in reading.items():
            self.places.setdefault(look.letter, []).append(cell)
        self.constants: dict[str, Any] = {}
        # What real frames have shown under the things of the first frame.
        self.uncovered: dict[Cell, str] = {}
        self.scenery = self.frame.copy()
        if not self.on_grid:
            for cell, look in reading.items():
                paste(self.scenery, cell.x, cell.y, np.full_like(look.pixels, -1), look.pixels >= 0)
        self._guesses: dict[Cell, str] = {}
        self._guesser = FloorGuesser(reading, reader.looks.floors)

    def floor(self, cell: Cell) -> str:
        """What lies under the first frame's stack. It is a guess until a frame has shown it."""
        if not self.on_grid or cell not in self.stacks:
            return NOTHING
        if cell not in self._guesses:
            self._guesses[cell] = self._guesser.guess(Cell(*cell), self.stacks[cell]) or NOTHING
        return self.uncovered.get(cell) or self._guesses[cell]

    def box(self, cell: Cell, shape: tuple[int, ...] | None = None) -> tuple[slice, slice]:
        size, x, y = self.lattice
        height, width = shape or (size, size)
        x, y = x + cell[0] * size, y + cell[1] * size
        return np.s_[y : y + height, x : x + width]


def paste(grid: Any, x: int, y: int, pixels: Any, where: Any) -> None:
    """Copy the pixels at `where` into the grid. Those beyond its edge are dropped."""
    ys, xs = np.nonzero(where)
    inside = (ys + y >= 0) & (ys + y < len(grid)) & (xs + x >= 0) & (xs + x < len(grid))
    grid[ys[inside] + y, xs[inside] + x] = pixels[ys[inside], xs[inside]]
