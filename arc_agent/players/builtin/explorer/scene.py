"""One frame, without its status bars, as objects and as a hash."""

from collections import defaultdict

import numpy as np

from events.frames import Grid
from events.worlds import LONGEST_SIDE, MOST_SYMBOLS
from worldmodel.perception import Object, objects

# An object with a greater share of the frame is a background.
LARGEST_PIECE = 0.1
MOST_CLICKS = 80

# A frame's hash is the XOR of a code for each cell, so the same change is always the same XOR.
_CELL_CODES = np.random.default_rng(0).integers(1, 2**62, size=LONGEST_SIDE**2)
_SYMBOL_CODES = np.random.default_rng(1).integers(1, 2**62, size=MOST_SYMBOLS)

Sort = tuple[int, int]
"""Colour and size: what a thing keeps when it moves or turns."""


def sort_of(thing: Object) -> Sort:
    return thing.colour, thing.size


def frame_hash(grid: Grid) -> int:
    codes = _CELL_CODES[: grid.size] * _SYMBOL_CODES[grid.ravel()]
    return int(np.bitwise_xor.reduce(codes))


class Scene:
    """`pieces` are the objects that are no background: an ordered set, in reading order."""

    def __init__(self, grid: Grid) -> None:
        self.grid, things = grid, objects(grid)
        largest = max(LARGEST_PIECE * grid.size, 1)
        self.pieces = dict.fromkeys(thing for thing in things if thing.size <= largest)
        self.backgrounds = [thing for thing in things if thing.size > largest]

    def pieces_not_in(self, other: "Scene") -> list[Object]:
        return [piece for piece in self.pieces if piece not in other.pieces]

    def colours_around(self, pieces: list[Object]) -> frozenset[int]:
        boxes = (
            self.grid[max(p.y - 1, 0) : p.y + p.height + 1, max(p.x - 1, 0) : p.x + p.width + 1]
            for p in pieces
        )
        return frozenset(colour for box in boxes for colour in box.ravel().tolist())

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
