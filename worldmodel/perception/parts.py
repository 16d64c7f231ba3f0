"""The parts of two frames that a step touched. A part is an area of one colour."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldmodel.perception.background import Background
from worldmodel.perception.bitmaps import Bitmaps
from worldmodel.perception.components import Object

# A colour this much stiller than the one that it gives way to is the floor.
_STILLER = 0.5
# So is a shape that stands unchanged this many times.
_FLOOR_TILES = 4
_LARGEST_SPRITE = 64


class Part(NamedTuple):
    cells: int
    colour: int
    common: bool


class Motion(NamedTuple):
    """A move, with the cells that it left and reached as bitmaps."""

    origin: int
    cells: int
    shift: tuple[int, int]
    turned: bool = False


class Parts:
    """`gone` and `come` are the parts found only in the old frame, and only in the new one."""

    def __init__(
        self,
        frames: tuple[NDArray[Any], NDArray[Any]],
        touched: tuple[list[Object], list[Object]],
        kept: set[Object],
        restlessness: NDArray[np.float64],
        background: Background,
        recoloured: NDArray[np.bool_],
    ) -> None:
        old, new = self.frames = frames
        self.maps = maps = Bitmaps(old.shape)
        self.changed = maps.of_mask(old != new)
        colours = {item.colour for side in touched for item in side}
        self.old = {colour: maps.of_mask(old == colour) for colour in colours}
        self.new = {colour: maps.of_mask(new == colour) for colour in colours}
        self.restless = {colour: float(restlessness[colour % 256]) for colour in colours}
        was, now = restlessness[old.astype(np.uint8)], restlessness[new.astype(np.uint8)]
        self.covered = maps.of_mask(was < now * _STILLER)
        self.bared = maps.of_mask(now < was * _STILLER)
        self.usual_old, self.usual_new = (maps.of_mask(background.usual(f)) for f in frames)
        common = floor_kinds(kept)
        self.gone, self.come = (
            [Part(maps.of_object(item), item.colour, kind(item) in common) for item in side]
            for side in touched
        )
        self.in_place = {part.cells for part in self.gone} & {part.cells for part in self.come}
        self.recoloured = maps.of_mask(recoloured)

    def figure(self, parts: list[Part], floor: int) -> list[int]:
        """The parts that are not the floor, and changed much or are of the size of a sprite."""
        found = []
        for cells, _, common in parts:
            size, lost = cells.bit_count(), (cells & self.changed & ~floor).bit_count()
            small = size <= _LARGEST_SPRITE and not common and not cells & floor
            if 3 * lost >= size or (lost and small):
                found.append(cells)
        return found

    def joined(self, seeds: list[int], others: list[int]) -> list[int]:
        """Each seed with all the parts that touch it, directly or through one another."""
        pool, bodies = {*seeds, *others}, []
        for body in sorted(seeds):
            if body in pool:
                while near := list(filter(self.maps.grown(body).__and__, pool)):
                    pool.difference_update(near)
                    for part in near:
                        body |= part
                bodies.append(body)
        return bodies


def kind(item: Object) -> tuple[int, Any]:
    return item.colour, item.shape


def floor_kinds(kept: set[Object], least: int = _FLOOR_TILES) -> set[tuple[int, Any]]:
    return {found for found, count in Counter(map(kind, kept)).items() if count >= least}
