"""One frame, without its status bars, as objects and as a hash."""

from collections import defaultdict

import numpy as np

from events.frames import SIDE, Grid
from worldmodel.perception import Object, objects

LARGEST_PIECE = 400
MOST_CLICKS = 80

# A frame's hash is the XOR of a code for each cell, so the same change is always the same XOR.
_CODES = np.random.default_rng(0).integers(1, 2**62, size=(SIDE * SIDE, 16))
_CELLS = np.arange(SIDE * SIDE)

Sort = tuple[int, int]
"""Colour and size: what a thing keeps when it moves or turns."""


def sort_of(thing: Object) -> Sort:
    return thing.colour, thing.size


def frame_hash(grid: Grid) -> int:
    return int(np.bitwise_xor.reduce(_CODES[_CELLS, grid.ravel()]))


class Scene:
    """`pieces` are the objects that are no background: an ordered set, in reading order."""

    def __init__(self, grid: Grid) -> None:
        self.grid, things = grid, objects(grid)
        self.pieces = dict.fromkeys(thing for thing in things if thing.size <= LARGEST_PIECE)
        self.backgrounds = [thing for thing in things if thing.size > LARGEST_PIECE]

    def pieces_not_in(self, other: "Scene") -> list[Object]:
        return [piece for piece in self.pieces if piece not in other.pieces]

    def colours_around(self, pieces: list[Object]) -> frozenset[int]:
        boxes = (
            self.grid[max(p.y - 1, 0) : p.y + p.height + 1, max(p.x - 1, 0) : p.x + p.width + 1]
            for p in pieces
        )
        return frozenset(b"".join(box.tobytes() for box in boxes))

    def clickable(self) -> list[tuple[Object, int]]:
        """Pieces with the number of their like; where there are too many, some of each sort."""
        alike: dict[Sort, list[Object]] = defaultdict(list)
        for thing in self.pieces:
            alike[sort_of(thing)].append(thing)
        ranked = [
            (rank / min(thing.size, 4), thing, len(group))
            for group in alike.values()
            for rank, thing in enumerate(group)
        ]
        ranked.sort(key=lambda entry: entry[0])
        return [(thing, count) for _, thing, count in ranked[:MOST_CLICKS]]
