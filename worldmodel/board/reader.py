"""Folds a game's history into boards."""

import numpy as np

from events.actions import RESET_ID
from worldmodel.board.bars import Bars
from worldmodel.board.board import Board
from worldmodel.board.lattice import best_lattice
from worldmodel.board.layout import Layout
from worldmodel.board.looks import UNNAMED
from worldmodel.board.margins import Margins
from worldmodel.board.seen import Seen
from worldmodel.board.sprites import SpriteReader
from worldmodel.board.tiles import TileReader
from worldmodel.contract import DecodedStep, Grid
from worldmodel.perception import Lattice

# What is given of the tiles: nothing, their size, or size, x and y. The rest is detected. Size 1
# means sprites at pixel positions.
Tiles = tuple[int, ...]
_MOST_KINDS, _MOST_UNREADABLE = 52, 0.4


class BoardReader(Seen):
    """Give it every step in order. What it reads at a step never depends on a later one."""

    def __init__(self, tiles: Tiles = ()) -> None:
        super().__init__()
        self.tiles, self.bars = tiles, Bars()
        self.steps = 0
        self.now: DecodedStep | None = None
        self._level = -1
        self._pieces: TileReader | SpriteReader = SpriteReader(self.looks)

    def see(self, step: DecodedStep) -> None:
        self.looks.step, self.now = self.steps, step
        self.steps += 1
        if step.grid is None:
            return
        self.bars.see(step)
        self.grid, self._reading_before = step.grid, self.reading
        if new_level := step.level != self._level:
            self._open_level(step.grid, step.level)
        self.margins.see(step.grid, self.bars.mask)
        visible = np.where(self.margins.hidden, np.int8(-1), step.grid)
        if new_level or step.action.id == RESET_ID or self.bars.life_lost:
            self.reading = self._pieces.start(visible)
        else:
            self.reading = self._pieces.follow(visible, step.action.id)

    @property
    def fits(self) -> bool:
        """False where nearly each place has a look of its own, as among lines that slant."""
        letters = {look.letter for look in self.reading.values()}
        unreadable = sum(not letter.isascii() or letter == UNNAMED for letter in letters)
        return len(letters) <= _MOST_KINDS and unreadable <= _MOST_UNREADABLE * len(letters)

    def board(self) -> Board:
        """The last frame as a board."""
        return Board(Layout(self, self._level))

    def _open_level(self, grid: Grid, level: int) -> None:
        if len(self.tiles) > 1 or self.tiles == (1,):
            self.lattice = Lattice(*self.tiles)
        else:
            earlier = self.lattice if self._level >= 0 else None
            self.lattice = best_lattice(grid, earlier, *self.tiles)
        on_grid = self.lattice.size > 1
        self._pieces = TileReader(self.looks, self.lattice) if on_grid else SpriteReader(self.looks)
        self._level, self.margins = level, Margins(grid)
