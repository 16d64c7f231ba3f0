"""Objects: areas of one colour, joined side to side."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import add
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Run = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class Object:
    """`x`, `y` is the top left of its box. `shape` is its rows as (dy, dx, length) runs."""

    colour: int
    x: int
    y: int
    width: int
    height: int
    size: int
    shape: tuple[Run, ...] = field(repr=False)

    @property
    def cells(self) -> list[tuple[int, int]]:
        """As (x, y)."""
        return [(self.x + dx + i, self.y + dy) for dy, dx, n in self.shape for i in range(n)]

    @property
    def centre(self) -> tuple[int, int]:
        """Its own cell nearest to the middle of its box, so a click there hits it."""
        across, down = self.width // 2, self.height // 2
        nearest = [(min(max(across, dx), dx + n - 1), dy) for dy, dx, n in self.shape]
        dx, dy = min(nearest, key=lambda cell: abs(cell[0] - across) + abs(cell[1] - down))
        return self.x + dx, self.y + dy

    @property
    def middle(self) -> tuple[int, int]:
        """The middle of its box, which need not be one of its own cells."""
        return self.x + self.width // 2, self.y + self.height // 2

    @property
    def box(self) -> tuple[slice, slice]:
        """The numpy index of its box."""
        return np.s_[self.y : self.y + self.height, self.x : self.x + self.width]

    def holds(self, click: Any) -> bool:
        """Whether `click.x`, `click.y` lies in its box."""
        return bool(0 <= click.x - self.x < self.width and 0 <= click.y - self.y < self.height)

    def paint(self, grid: NDArray[Any], value: int) -> None:
        for dy, dx, length in self.shape:
            grid[self.y + dy, self.x + dx : self.x + dx + length] = value


def objects(grid: ArrayLike, ignore: int | None = None) -> list[Object]:
    """In reading order, without those of the colour `ignore`."""
    cells = np.asarray(grid)
    width = cells.shape[1]
    begins = np.ones(cells.shape, dtype=bool)
    begins[:, 1:] = cells[:, 1:] != cells[:, :-1]
    run_at = begins.cumsum().reshape(cells.shape) - 1
    joined = (cells[1:] == cells[:-1]) & (begins[1:] | begins[:-1])
    starts = np.flatnonzero(begins)
    leaders = list(range(len(starts)))
    for above, below in zip(run_at[:-1][joined].tolist(), run_at[1:][joined].tolist(), strict=True):
        while leaders[above] != above:
            leaders[above] = above = leaders[leaders[above]]
        while leaders[below] != below:
            leaders[below] = below = leaders[leaders[below]]
        if above < below:
            leaders[below] = above
        else:
            leaders[above] = below
    groups: dict[int, list[Run]] = {}
    rows, columns = np.divmod(starts, width)
    lengths = np.diff(starts, append=cells.size)
    for number, run in enumerate(
        zip(rows.tolist(), columns.tolist(), lengths.tolist(), strict=True)
    ):
        # A run's leader comes before it, and so has been resolved already.
        leader = leaders[number] = leaders[leaders[number]]
        groups.setdefault(leader, []).append(run)
    colours = cells.ravel()[starts].tolist()
    return [
        _object(int(colours[run]), runs) for run, runs in groups.items() if colours[run] != ignore
    ]


def turns(pixels: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The picture itself first, and then its rotations and mirror images."""
    for view in (pixels, pixels.T):
        yield from (view, view[::-1], view[:, ::-1], view[::-1, ::-1])


def extent(mask: NDArray[np.bool_]) -> tuple[slice, slice]:
    """The numpy index of the smallest box that holds the cells of a mask."""
    ys, xs = np.flatnonzero(mask.any(axis=1)).tolist(), np.flatnonzero(mask.any(axis=0)).tolist()
    return np.s_[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]


def _object(colour: int, runs: list[Run]) -> Object:
    ys, xs, lengths = zip(*runs, strict=True)
    top, left = ys[0], min(xs)
    width, height = max(map(add, xs, lengths)) - left, ys[-1] - top + 1
    shape = tuple([(y - top, x - left, n) for y, x, n in runs])
    return Object(colour, left, top, width, height, sum(lengths), shape)
