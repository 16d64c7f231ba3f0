"""What the frames so far have shown. Boards are drawn and judged with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from events.worlds import World
from worldmodel.board.lattice import PIXELS
from worldmodel.board.looks import Looks
from worldmodel.board.margins import Margins
from worldmodel.board.tiles import Reading, cut
from worldmodel.contract import Grid


class Seen:
    """`grid` is the last frame, and `reading` has its look in each cell.

    Tiles are as wide as the lattice's size, and `tile_shape` is their height and width.
    """

    def __init__(self, world: World) -> None:
        self.world, self.looks = world, Looks()
        self.lattice, self.tile_shape = PIXELS, (1, 1)
        self.message: str | None = None
        self.grid: Grid = np.zeros((1, 1), np.int8)
        self.margins = Margins(self.grid)
        self.reading: Reading = {}
        self._reading_before: Reading = {}

    @property
    def on_grid(self) -> bool:
        """False where a drawn frame is read as sprites at pixel positions."""
        return self.lattice.size > 1 or not self.world.pixels

    @property
    def by_glyph(self) -> bool:
        """Whether each cell is one symbol, whose glyph is then its letter."""
        return not self.world.pixels and self.tile_shape == (1, 1)

    def cut(self, grid: NDArray[Any]) -> NDArray[Any]:
        return cut(grid, self.lattice, self.tile_shape[0])

    @property
    def has_hindsight(self) -> bool:
        """Whether the last frame may have changed how some letter is drawn."""
        return not self.on_grid or self.looks.step in self.looks.variants

    @contextmanager
    def without_hindsight(self) -> Iterator[None]:
        """Letters are drawn as they would have been before the last frame was seen.

        A letter's first look stays, since to name that letter is to predict it.
        """
        looks, reading, by_letter = self.looks, self.reading, self.looks.by_letter
        new = looks.variants.get(looks.step, [])
        looks.by_letter = {k: [x for x in known if x not in new] for k, known in by_letter.items()}
        self.reading = self._reading_before
        try:
            yield
        finally:
            looks.by_letter, self.reading = by_letter, reading
