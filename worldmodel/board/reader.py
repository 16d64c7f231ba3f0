"""Folds a game's history into boards."""

import numpy as np

from events.actions import RESET_ID
from events.worlds import ARC, World
from worldmodel.board.bars import Bars
from worldmodel.board.board import Board
from worldmodel.board.lattice import best_lattice
from worldmodel.board.layout import Layout
from worldmodel.board.looks import UNBORN, UNNAMED
from worldmodel.board.margins import Margins
from worldmodel.board.seen import Seen
from worldmodel.board.sprites import SpriteReader
from worldmodel.board.tiles import SymbolReader, TileReader
from worldmodel.contract import DecodedStep, Grid
from worldmodel.perception import Lattice

# What is given of the tiles: nothing, their size, or size, x and y. The rest is detected. Size 1
# means sprites at pixel positions, where frames are drawn.
Tiles = tuple[int, ...]
_MOST_KINDS, _MOST_UNREADABLE = 52, 0.4


class BoardReader(Seen):
    """Give it every step in order. What it reads at a step never depends on a later one."""

    def __init__(self, tiles: Tiles = (), world: World = ARC) -> None:
        super().__init__(world)
        self.tiles, self.bars = tiles, Bars(world)
        self.steps = 0
        self.now: DecodedStep | None = None
        self._level = -1
        if not world.pixels:
            width, height = (tiles[0], tiles[0]) if tiles else world.cell
            self.lattice, self.tile_shape = Lattice(width, *tiles[1:]), (height, width)
        if self.by_glyph:
            self.looks.unnamed = ""
        self._name_symbols()
        self._pieces: TileReader | SpriteReader = SpriteReader(self.looks)

    def see(self, step: DecodedStep) -> None:
        self.looks.step, self.now, self.message = self.steps, step, step.message
        self.steps += 1
        if (grid := step.grid) is None:
            return
        if step.new_symbols:
            self.world = step.extend(self.world)
            self._name_symbols()
        self.bars.see(step)
        # A look is known by its bytes, and a world's grids may be stored with either width.
        grid = grid if self.world.pixels else grid.astype(np.int16, copy=False)
        another = step.level != self._level or grid.shape != self.grid.shape
        self.grid, self._reading_before = grid, self.reading
        if another:
            self._open_level(grid, step.level)
        self.margins.see(grid, self.bars.mask)
        visible = np.where(self.margins.hidden, np.int8(-1), grid)
        if another or step.action.id == RESET_ID or self.bars.life_lost:
            self.reading = self._pieces.start(visible)
        else:
            self.reading = self._pieces.follow(visible, step.action.id)

    @property
    def fits(self) -> bool:
        """False where nearly each place has a look of its own, as among lines that slant."""
        if self.by_glyph:
            return True
        letters = {look.letter for look in self.reading.values()}
        foreign = {letter for letter in letters if not letter.isascii() and self.world.pixels}
        unreadable = len(foreign) + (UNNAMED in letters)
        return len(letters) <= _MOST_KINDS and unreadable <= _MOST_UNREADABLE * len(letters)

    def board(self) -> Board:
        """The last frame as a board."""
        return Board(Layout(self, self._level))

    def _name_symbols(self) -> None:
        """A world model may predict a symbol that no frame has shown yet."""
        self.looks.glyphs = self.world.glyphs
        for value, glyph in enumerate(self.world.glyphs if self.by_glyph else ""):
            if glyph not in self.looks.by_letter:
                self.looks.add_symbols(np.array([[value]], np.int16), glyph).born = UNBORN

    def _open_level(self, grid: Grid, level: int) -> None:
        if self.world.pixels:
            self.lattice = self._find_lattice(grid)
            self.tile_shape = self.lattice.size, self.lattice.size
            tiled = self.on_grid
            self._pieces = (
                TileReader(self.looks, self.lattice) if tiled else SpriteReader(self.looks)
            )
        else:
            self._pieces = SymbolReader(self.looks, self.lattice, self.tile_shape[0])
        self._level, self.margins = level, Margins(grid, self.world.pixels)

    def _find_lattice(self, grid: Grid) -> Lattice:
        if len(self.tiles) > 1 or self.tiles == (1,):
            return Lattice(*self.tiles)
        return best_lattice(grid, self.lattice if self._level >= 0 else None, *self.tiles)
