"""Reads the frames of one level as tiles."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.looks import UNBORN, Look, Looks
from worldmodel.contract import Grid
from worldmodel.perception import Lattice

Reading = dict[Cell, Look]
# With more new looks than this, the frame is a new picture and none is compared with the others.
_MOST_COMPARED = 80
_COMMON_FLOORS, _FEW = 4, 2


def cut(grid: NDArray[Any], lattice: Lattice, height: int | None = None) -> NDArray[Any]:
    """A view of the whole tiles, indexed [row, column, y, x]. With no `height` they are square."""
    width, x, y = lattice
    height = height or width
    rows, columns = max(len(grid) - y, 0) // height, max(grid.shape[1] - x, 0) // width
    area = grid[y : y + rows * height, x : x + columns * width]
    return area.reshape(rows, height, columns, width).swapaxes(1, 2)


def cells_where(tiles: NDArray[Any]) -> list[Cell]:
    """The tiles of a cut mask in which any pixel is set."""
    return [Cell(x, y) for y, x in np.argwhere(tiles.any(axis=(2, 3))).tolist()]


class TileReader:
    def __init__(self, looks: Looks, lattice: Lattice, height: int | None = None) -> None:
        self._looks, self._cut = looks, partial(cut, lattice=lattice, height=height)
        self._reading: Reading = {}
        self._letters: Counter[str] = Counter()
        self._drawn: Grid = np.zeros((0, 0), np.int8)

    def read(self, grid: Grid) -> Reading:
        """`grid` is -1 where a bar hides the board. This learns nothing about what moves."""
        tiles = self._cut(grid)
        cells = cells_where(np.ones(tiles.shape, dtype=bool))
        return self._name({cell: tiles[cell.y, cell.x] for cell in cells}, {}, False)

    def start(self, grid: Grid) -> Reading:
        self._reading, self._drawn = self.read(grid), grid.copy()
        self._letters = Counter(look.letter for look in self._reading.values())
        return self._reading

    def follow(self, grid: Grid, action_id: int) -> Reading:
        tiles, drawn = self._cut(grid), self._cut(self._drawn)
        cells = cells_where((tiles != drawn) & (tiles >= 0) & (drawn >= 0))
        before = {cell: self._reading[cell] for cell in cells}
        after = self._name({c: tiles[c.y, c.x] for c in cells}, before, action_id in MOVES)
        self._learn_moves(before, after)
        for cell, look in after.items():
            self._letters[before[cell].letter] -= 1
            self._letters[look.letter] += 1
        self._drawn = np.where(grid >= 0, grid, self._drawn)
        self._reading = self._reading | after
        return self._reading

    def _name(self, tiles: dict[Cell, Grid], before: Reading, walked: bool) -> Reading:
        looks = self._looks
        known = {cell: looks.known(pixels) for cell, pixels in tiles.items()}
        new: dict[bytes, list[Cell]] = {}
        for cell in (cell for cell, look in known.items() if look is None):
            new.setdefault(tiles[cell].tobytes(), []).append(cell)
        counts = Counter(look for look in known.values() if look)
        nearby = list(dict.fromkeys([*before.values(), *counts]))[:12] if before else []
        if new and before:
            counts = Counter(self._reading.values())
        # Whole tiles come before those that a bar hides, and common ones before rare ones.
        for cells in sorted(new.values(), key=lambda c: (tiles[c[0]].min() < 0, -len(c))):
            pixels = tiles[cells[0]]
            if len(new) > _MOST_COMPARED or looks.full:
                look = looks.add(pixels)
            else:
                common = [look for look, n in counts.most_common(_COMMON_FLOORS) if n > _FEW]
                arriving = [look for look in nearby if look in before.values()]
                arriving = [look for look in arriving if look not in common]
                turning = {look.letter for look in arriving if walked} | set(looks.floors)
                floors = list(dict.fromkeys([*nearby, *common]))
                look = looks.add_tile(pixels, floors, arriving, turning, before.get(cells[0]))
            counts[look] += len(cells)
            known |= dict.fromkeys(cells, look)
        return {cell: look for cell, look in known.items() if look}

    def _learn_moves(self, before: Reading, after: Reading) -> None:
        """A letter has moved if it left some cells and came to as many, and is the rarer there."""
        cells = [cell for cell in before if before[cell].letter != after[cell].letter]
        left = Counter(before[cell].letter for cell in cells)
        came = Counter(after[cell].letter for cell in cells)
        if not left.keys() & came.keys() or len(cells) > 24:
            return
        counts, floors = self._letters, self._looks.floors
        walked = {floor for seen in floors.values() for floor in seen}
        for cell in cells:
            pair = before[cell].letter, after[cell].letter
            top, floor = sorted(pair, key=lambda k: (k not in floors, k in walked, counts[k]))
            if left[top] == came[top] and top not in walked and floor not in floors:
                rarer = top in floors or counts[top] * 2 <= counts[floor]
                if rarer:
                    floors.setdefault(top, Counter())[floor] += 1


class SymbolReader(TileReader):
    """Cells of symbols are no pictures, so none is taken for another that has turned or moved."""

    def _name(self, tiles: dict[Cell, Grid], before: Reading, walked: bool) -> Reading:
        looks = self._looks
        reading = {c: looks.known(tile) or looks.add_symbols(tile) for c, tile in tiles.items()}
        for look in set(reading.values()):
            look.born = looks.step if look.born == UNBORN else look.born
        return reading
