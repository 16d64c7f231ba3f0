"""Where a frame's tiles lie, judged from the first action that changed something."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from events.actions import Action
from events.frames import SIDE, Grid

SMALLEST_TILE, LARGEST_TILE, WIDEST_GAP = 2, 16, 4
DIRECTIONS = ((0, -1), (0, 1), (-1, 0), (1, 0))

Kind = bytes
"""A tile's pixels, row by row."""
Board = tuple[Kind, ...]
Offset = tuple[int, int]


class Lattice(NamedTuple):
    """Square tiles, numbered in reading order. What is left at the frame's edges is no tile."""

    size: int
    left: int
    top: int

    @property
    def columns(self) -> int:
        return (SIDE - self.left) // self.size

    @property
    def rows(self) -> int:
        return (SIDE - self.top) // self.size

    def cut(self, grid: Grid) -> Board:
        size, area = self.size, self.size**2
        covered = grid[self.top :, self.left :][: self.rows * size, : self.columns * size]
        pixels = covered.reshape(self.rows, size, self.columns, size).swapaxes(1, 2).tobytes()
        return tuple(pixels[start : start + area] for start in range(0, len(pixels), area))

    def place_at(self, x: int, y: int) -> int | None:
        return self._place((x - self.left) // self.size, (y - self.top) // self.size)

    def beside(self, place: int, offset: Offset) -> int | None:
        row, column = divmod(place, self.columns)
        return self._place(column + offset[0], row + offset[1])

    def offset(self, origin: int, place: int) -> Offset:
        columns = self.columns
        return place % columns - origin % columns, place // columns - origin // columns

    def _place(self, column: int, row: int) -> int | None:
        inside = 0 <= column < self.columns and 0 <= row < self.rows
        return row * self.columns + column if inside else None


def likely_lattices(before: Grid, action: Action, after: Grid) -> list[Lattice]:
    """Those that fit the change, the one with the shortest description of the frame first."""
    if action.x is None or action.y is None:
        fitting = _fitting_a_move(before, after)
    else:
        fitting = _fitting_a_click(before != after, action.x, action.y)
    return sorted(fitting, key=lambda lattice: len(set(lattice.cut(before))) * lattice.size**2)


def movers(lattice: Lattice, before: Board, after: Board) -> list[Kind]:
    """The kinds whose only tile went one step."""
    return [
        kind
        for place, kind in enumerate(before)
        if after[place] != kind
        and before.count(kind) == after.count(kind) == 1
        and lattice.offset(place, after.index(kind)) in DIRECTIONS
    ]


def _fitting_a_move(before: Grid, after: Grid) -> Iterator[Lattice]:
    ys, xs = np.nonzero(before != after)
    breadth, length = sorted((int(np.ptp(xs)) + 1, int(np.ptp(ys)) + 1))
    for size in range(max(breadth, SMALLEST_TILE), min(length, LARGEST_TILE + 1)):
        for left, top in product(range(size), repeat=2):
            columns = (xs.max() - left) // size - (xs.min() - left) // size + 1
            rows = (ys.max() - top) // size - (ys.min() - top) // size + 1
            if sorted((columns, rows)) in ([1, 2], [1, 3]):
                lattice = Lattice(size, left, top)
                if movers(lattice, lattice.cut(before), lattice.cut(after)):
                    yield lattice


def _fitting_a_click(changed: np.ndarray, x: int, y: int) -> Iterator[Lattice]:
    left, right = _band_around(changed.any(axis=0), x)
    top, bottom = _band_around(changed.any(axis=1), y)
    least = max(right - left, bottom - top, SMALLEST_TILE)
    for size in range(least, min(least + WIDEST_GAP, LARGEST_TILE) + 1):
        for x0, y0 in product(range(right - size, left + 1), range(bottom - size, top + 1)):
            yield Lattice(size, x0 % size, y0 % size)


def _band_around(changed: np.ndarray, near: int) -> tuple[int, int]:
    """The unbroken run of changed lines that is nearest to a line."""
    lines = np.flatnonzero(changed)
    bands = np.split(lines, np.flatnonzero(np.diff(lines) > 1) + 1)
    band = min(bands, key=lambda band: int(np.abs(band - near).min()))
    return int(band[0]), int(band[-1]) + 1
