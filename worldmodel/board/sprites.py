"""Reads frames that are on no lattice as sprites at pixel positions, over scenery."""

from collections.abc import Iterator

import numpy as np

from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.looks import Look, Looks, turned_from
from worldmodel.board.tiles import Reading
from worldmodel.contract import Grid
from worldmodel.perception import Object, objects

# Areas of one colour this large are scenery. Middling ones are sprites by themselves, and small
# ones that touch make one sprite.
_SCENERY, _ALONE, _LONGEST_PART = 300, 60, 16
_MOST_EDGES, _MOST_SPLITS = 1500, 40


class SpriteReader:
    def __init__(self, looks: Looks) -> None:
        self._looks = looks
        self._reading: Reading = {}

    def read(self, grid: Grid, turning: tuple[Look, ...] = ()) -> Reading:
        """Each sprite by the top left of its box. `grid` is -1 where a bar hides the board."""
        reading: Reading = {}
        for corner, pixels in _pieces(grid):
            for cell, look in self._split(corner, pixels, turning):
                # Two boxes may share a corner, so the later one is widened until it has its own.
                while cell in reading:
                    wider = np.pad(look.pixels, ((0, 0), (1, 0)), constant_values=-1)
                    cell, look = cell - (1, 0), self._looks.known(wider) or self._looks.add(wider)
                reading[cell] = look
        return reading

    def start(self, grid: Grid) -> Reading:
        self._reading = self.read(grid)
        return self._reading

    def follow(self, grid: Grid, action_id: int) -> Reading:
        gone = [look for cell, look in self._reading.items() if not _shows(grid, cell, look)]
        self._reading = self.read(grid, tuple(gone) if action_id in MOVES else ())
        return self._reading

    def _split(
        self, corner: Cell, pixels: Grid, turning: tuple[Look, ...]
    ) -> Iterator[tuple[Cell, Look]]:
        """A piece may be several known sprites that touch."""
        looks = self._looks
        if look := looks.known(pixels):
            yield corner, look
            return
        if turned := turned_from(pixels, turning):
            yield corner, looks.add_turned(pixels, turned, pixels)
            return
        present = sorted(dict.fromkeys(self._reading.values()), key=lambda old: -old.pixels.size)
        for part in present[:_MOST_SPLITS]:
            if place := _find(pixels, part):
                yield corner + place, part
                height, width = part.pixels.shape
                pixels = pixels.copy()
                pixels[place.y : place.y + height, place.x : place.x + width][part.pixels >= 0] = -1
                for item in objects(pixels >= 0, ignore=False):
                    yield from self._split(
                        corner + Cell(item.x, item.y), _cut_out(pixels, item), turning
                    )
                return
        yield corner, looks.add(pixels)


def _pieces(grid: Grid) -> Iterator[tuple[Cell, Grid]]:
    if np.count_nonzero(grid[:, 1:] != grid[:, :-1]) > _MOST_EDGES:
        return
    small = grid >= 0
    for item in objects(grid, ignore=-1):
        if item.size >= _ALONE or max(item.width, item.height) > _LONGEST_PART:
            item.paint(small, False)
            if item.size < _SCENERY:
                yield Cell(item.x, item.y), _cut_out(grid, item)
    for item in objects(small, ignore=False):
        yield Cell(item.x, item.y), _cut_out(grid, item)


def _cut_out(grid: Grid, item: Object) -> Grid:
    pixels = np.full((item.height, item.width), -1, grid.dtype)
    for dy, dx, length in item.shape:
        pixels[dy, dx : dx + length] = grid[item.y + dy, item.x + dx : item.x + dx + length]
    return pixels


def _shows(grid: Grid, cell: Cell, look: Look) -> bool:
    height, width = look.pixels.shape
    area = grid[cell.y : cell.y + height, cell.x : cell.x + width]
    return area.shape == look.pixels.shape and look.fits(area)


def _find(pixels: Grid, part: Look) -> Cell | None:
    """Where a sprite of some size lies within a piece, if it does so in one place only."""
    own = part.pixels >= 0
    if own.sum() < 4 or (np.array(own.shape) > pixels.shape).any():
        return None
    windows = np.lib.stride_tricks.sliding_window_view(pixels, own.shape)
    places = np.argwhere((windows[..., own] == part.pixels[own]).all(axis=-1)).tolist()
    return Cell(*places[0][::-1]) if len(places) == 1 else None
