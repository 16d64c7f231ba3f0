"""What all the boards of one attempt at a level share: the first frame, and how it was read."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.cells import Cell
from worldmodel.board.floors import FloorGuesser
from worldmodel.board.looks import Look
from worldmodel.board.seen import Seen
from worldmodel.board.tiles import cut
from worldmodel.contract import is_arc

NOTHING = " "


class Layout:
    """A stack is a text of letters, the lowest first. An empty one shows the floor of its cell."""

    def __init__(self, seen: Seen, level: int) -> None:
        self.seen, self.frame, self.level = seen, seen.grid.copy(), level
        self.reading = reading = seen.reading
        self.lattice, self.margins = seen.lattice, seen.margins
        self.on_grid, self.tile_shape = seen.on_grid, seen.tile_shape
        # The layout of the attempt's first frame, if this one was read later.
        self.first: Layout | None = None
        self.stacks = {cell: look.floor + look.letter for cell, look in reading.items()}
        self.places: dict[str, list[Cell]] = {}
        for cell, look in reading.items():
            self.places.setdefault(look.letter, []).append(cell)
        self.told = {} if is_arc(seen.world) else {"message": seen.message or ""}
        self.constants: dict[str, Any] = dict(self.told)
        # What real frames have shown under the things of the first frame.
        self.uncovered: dict[Cell, str] = {}
        self.scenery = self.frame.copy()
        if not self.on_grid:
            for cell, look in reading.items():
                paste(self.scenery, cell.x, cell.y, np.full_like(look.pixels, -1), look.pixels >= 0)
        self.guesses: dict[Cell, str] = {}
        self._guesser = FloorGuesser(reading, seen.looks.floors, seen.world.pixels)

    def floor(self, cell: Cell) -> str:
        """What lies under the first frame's stack. It is a guess until a frame has shown it."""
        if not self.on_grid or cell not in self.stacks:
            return NOTHING
        if cell not in self.guesses:
            self.guesses[cell] = self._guesser.guess(Cell(*cell), self.stacks[cell]) or NOTHING
        return self.uncovered.get(cell) or self.guesses[cell]

    def restack(self, cell: Cell, stack: str) -> None:
        self.places[self.stacks[cell][-1]].remove(cell)
        self.stacks[cell] = stack
        self.places.setdefault(stack[-1], []).append(cell)

    def facing(self, cell: Cell, letter: str) -> Cell | None:
        """The way that a letter faces in a cell, unless a board says otherwise."""
        if (look := self.reading.get(cell)) and look.letter == letter:
            return look.facing
        known = self._looks_here.get(letter) or self.seen.looks.by_letter.get(letter)
        return known[0].facing if known else None

    @cached_property
    def facing_several_ways(self) -> set[str]:
        """The letters whose facing cannot be told without following each thing."""
        varied = {letter: looks for letter, looks in self._looks_here.items() if len(looks) > 1}
        return {k for k, looks in varied.items() if len({look.facing for look in looks}) > 1}

    @cached_property
    def _looks_here(self) -> dict[str, list[Look]]:
        found: dict[str, list[Look]] = {}
        for look in dict.fromkeys(self.reading.values()):
            found.setdefault(look.letter, []).append(look)
        return found

    def box(self, cell: Cell, shape: tuple[int, ...] | None = None) -> tuple[slice, slice]:
        (down, across), (_, x, y) = self.tile_shape, self.lattice
        height, width = shape or self.tile_shape
        x, y = x + cell[0] * across, y + cell[1] * down
        return np.s_[y : y + height, x : x + width]

    def cut(self, grid: NDArray[Any]) -> NDArray[Any]:
        return cut(grid, self.lattice, self.tile_shape[0])


def paste(grid: Any, x: int, y: int, pixels: Any, where: Any) -> None:
    """Copy the pixels at `where` into the grid. Those beyond its edge are dropped."""
    ys, xs = np.nonzero(where)
    inside = (ys + y >= 0) & (ys + y < len(grid)) & (xs + x >= 0) & (xs + x < grid.shape[1])
    grid[ys[inside] + y, xs[inside] + x] = pixels[ys[inside], xs[inside]]
