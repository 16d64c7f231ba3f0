"""Which way a picture faces. A way is a step of one cell, as in `MOVES`.

No frame says which side of a thing is its front, so that is guessed from the first look. The looks
that are turned from it then face accordingly, whether or not the guess was right.
"""

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.cells import MOVES, Cell
from worldmodel.contract import Grid

WAY_NAMES = dict(zip(MOVES.values(), ("up", "down", "left", "right"), strict=True))
# Empty for a picture that a quarter turn leaves as it is, and two ways if a half turn does.
Ways = tuple[Cell, ...]


def guessed_ways(pixels: Grid) -> Ways:
    """The front is the side that the smallest mark lies towards."""
    if np.array_equal(turned(pixels, 1), pixels):
        return ()
    # What shows in the corners is most likely the floor.
    corners = set(pixels[[0, 0, -1, -1], [0, -1, 0, -1]])
    colours = sorted(set(pixels.flat) - {-1}, key=lambda k: (k in corners, np.sum(pixels == k), k))
    marks = [2 * np.argwhere(pixels == colour) + 1 - pixels.shape for colour in colours]
    if np.array_equal(turned(pixels, 2), pixels):
        height, width = np.abs(marks[0]).sum(axis=0)
        return (MOVES[1], MOVES[2]) if height > width else (MOVES[4], MOVES[3])
    dy, dx = next((offset for mark in marks if (offset := mark.sum(axis=0)).any()), (0, 1))
    return (Cell(0, int(np.sign(dy))) if abs(dy) > abs(dx) else Cell(int(np.sign(dx)), 0),)


def ways_after(ways: Ways, before: Grid, after: Grid) -> Ways:
    """The ways of a picture that was turned. A mirror image faces the other way."""
    quarters = next((n for n in range(4) if np.array_equal(turned(before, n), after)), 2)
    return tuple(way.turned(quarters) for way in ways)


def turned[Pixel: np.generic](picture: NDArray[Pixel], quarters: int) -> NDArray[Pixel]:
    """Clockwise."""
    return np.rot90(picture, -quarters)
