"""Draws a board with the looks that the history has shown. The rest is -1, which claims nothing."""

from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.layout import paste
from worldmodel.board.looks import Look, Looks
from worldmodel.contract import Grid

# What one world model's steps have taught: the look of a top letter over those beneath it.
Learned = dict[tuple[str, str], Look]
_UNCLAIMED = np.int8(-1)


def draw(board: Board, learned: Learned | None = None, guessing: bool = False) -> Grid:
    """The letters, then what the world model painted. Bars are left to the harness.

    A floor that no frame has shown is drawn only when `guessing`.
    """
    layout, learned = board._layout, learned or {}
    grid = _tiles(board, learned, guessing) if layout.on_grid else _sprites(board, learned)
    grid[layout.margins.hidden & layout.margins.ever_changed] = -1
    for index, pixels in board._paints:
        grid[index] = pixels
    grid[layout.margins.bars] = -1
    return grid


def pile(board: Board, cell: Cell) -> tuple[str, str]:
    """What lies beneath a cell's top letter, and that letter."""
    return board._stack(cell)[:-1] or board.under(cell), board[cell]


def held_facing(board: Board, cell: Cell, letter: str) -> Cell | None:
    """The way that a thing is predicted to face. None if the world model never turned its like."""
    return board._facing(cell, letter) if letter in board._turned else None


def _facing(known: list[Look], way: Cell | None) -> list[Look]:
    if way is None:
        return known
    return [look for look in known if look.may_face(way)] or [look.turned_to(way) for look in known]


def painted(board: Board) -> NDArray[np.bool_]:
    mask = np.zeros(board.frame.shape, dtype=bool)
    for index, _ in board._paints:
        mask[index] = True
    return mask


def _tiles(board: Board, learned: Learned, guessing: bool) -> Grid:
    layout = board._layout
    looks = layout.seen.looks
    # A world model has no letters for the margin, so what changes there is not held against it.
    grid = np.where(layout.margins.ever_changed, _UNCLAIMED, layout.frame)
    tiles = layout.cut(grid)
    tiles[:] = layout.cut(layout.frame)
    for letter in (k for k in layout.places if sum(not x.covered for x in looks.of(k)) > 1):
        known = looks.of(letter, layout.tile_shape)
        for cell in layout.places[letter]:
            if letter in looks.floors:
                tiles[cell.y, cell.x] = tile(board, cell, learned)
            elif len(alike := [k for k in known if k.floor == layout.stacks[cell][:-1]]) > 1:
                tiles[cell.y, cell.x] = _agreed([look.pixels for look in alike])
    # One unnamed look may give way to another, with no change of letter.
    for cell in layout.places.get(looks.unnamed, ()):
        tiles[cell.y, cell.x] = _UNCLAIMED
    pictures: dict[object, Grid | np.int8] = {}
    for cell in {*board.changes, *board.all(board._turned)} & layout.stacks.keys():
        if not guessing and is_guess(board, cell):
            tiles[cell.y, cell.x] = _UNCLAIMED
            continue
        # Unless things turn, equal stacks over equal floors are drawn alike.
        stack = "" if board._turned else board.changes[cell]
        kind = (stack, board.under(cell)) if stack else cell
        if kind not in pictures:
            pictures[kind] = tile(board, cell, learned)
        tiles[cell.y, cell.x] = pictures[kind]
    return grid


def tile(board: Board, cell: Cell, learned: Learned) -> Grid | np.int8:
    layout, top, beneath = board._layout, board[cell], board.under(cell)
    looks, shape = layout.seen.looks, layout.tile_shape
    if cell not in board.changes:
        # The first frame's look may have shown its floor since the board was read.
        beneath = layout.reading[cell].floor or beneath
    if (look := learned.get(pile(board, cell))) and look.pixels.shape == shape:
        return look.pixels
    known = [look for look in looks.of(top, shape) if look.floor == beneath]
    if not any(look.covered for look in known):
        known = [look for look in looks.of(top, shape) if not look.covered]
    if not (known := _facing(known, held_facing(board, cell, top))):
        return _UNCLAIMED
    if not layout.seen.world.pixels or (len(board._stack(cell)) < 2 and top not in looks.floors):
        return _agreed([look.pixels for look in known])
    on_this_floor = [look.pixels for look in known if look.floor == beneath]
    if len(on_this_floor) * len({look.floor for look in known}) >= len(known):
        return _agreed(on_this_floor + [look.pixels for look in known if not look.floor])
    floor = _agreed([look.pixels for look in looks.of(beneath, shape)])
    return _agreed([_over(look, floor, beneath, looks) for look in known])


def is_guess(board: Board, cell: Cell) -> bool:
    """Whether the cell shows a floor that no frame has shown yet."""
    return board.changes.get(cell) == "" and cell not in board._layout.uncovered


def _over(look: Look, floor: Grid | np.int8, floor_letter: str, looks: Looks) -> Grid:
    """Where a sprite has the colour of a floor that it stood on, it may be transparent."""
    stood_on = [look.floor] if look.floor else list(looks.floors.get(look.letter, ()))
    if floor_letter in stood_on:
        return look.pixels
    doubtful = np.ones(look.pixels.shape, dtype=bool)
    for letter in stood_on:
        for old in looks.of(letter, look.pixels.shape)[:1]:
            doubtful &= old.pixels == look.pixels
    doubtful &= bool(stood_on) & (look.pixels != floor)
    pixels = np.where(doubtful, _UNCLAIMED, look.pixels)
    return pixels if look.clear is None else np.where(look.clear, floor, pixels)


def _agreed(pictures: list[Grid]) -> Grid | np.int8:
    if len(pictures) < 2:
        return pictures[0] if pictures else _UNCLAIMED
    return np.where((np.array(pictures) == pictures[0]).all(axis=0), pictures[0], _UNCLAIMED)


def _sprites(board: Board, learned: Learned) -> Grid:
    """A stack says which is on top. Where sprites of different cells overlap, nothing does."""
    grid = board._layout.scenery.copy()
    cover = np.zeros(grid.shape, dtype=np.int8)
    for cell, stack in groupby(sprite_looks(board, learned), itemgetter(0)):
        layer = np.zeros(grid.shape, dtype=np.int8)
        for look in (look for _, look in stack if look):
            paste(layer, cell.x, cell.y, np.ones_like(look.pixels), look.pixels >= 0)
            paste(grid, cell.x, cell.y, look.pixels, look.pixels >= 0)
        cover += layer
    grid[cover > 1] = -1
    return grid


def sprite_looks(board: Board, learned: Learned) -> list[tuple[Cell, Look | None]]:
    """Each sprite with its look. One that the world model does not turn is as it was last seen."""
    layout, seen = board._layout, board._layout.seen
    found: list[tuple[Cell, Look | None]] = []
    for cell in dict.fromkeys([*layout.stacks, *board.changes]):
        for letter in board._stack(cell):
            known = [seen.reading.get(cell), layout.reading.get(cell), *seen.reading.values()]
            alike = [k for k in (*known, *seen.looks.of(letter)) if k and k.letter == letter]
            own = next(iter(_facing(alike, held_facing(board, cell, letter))), None)
            found.append((cell, learned.get(("", letter), own)))
    return found
