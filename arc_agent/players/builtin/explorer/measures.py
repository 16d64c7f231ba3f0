"""Numbers that tend to be least when a puzzle is solved, whatever the puzzle."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arc_agent.players.builtin.explorer.motion import Shift
from arc_agent.players.builtin.explorer.scene import Scene
from worldmodel.perception import Object

# In a world with more symbols than this, some share their measures.
COLOURS = 16
# More pieces of one colour than this are a texture.
MOST_OF_A_COLOUR = 16

# Where each family of measures lies in the vector.
DISTANCES = np.arange(COLOURS * COLOURS)
"""For colours a and b: how far a's pieces are, on average, from the nearest other piece of b."""
AREAS = DISTANCES[-1] + 1 + np.arange(COLOURS)
"""Each colour's cells."""
COUNTS = AREAS[-1] + 1 + np.arange(COLOURS + 1)
"""Each colour's pieces, then their total."""
SPREADS = COUNTS[-1] + 1 + np.arange(COLOURS + 1)
"""How far each colour's pieces lie from their middle, then the total."""
OWN_DISTANCES = DISTANCES[:: COLOURS + 1]
MEASURES = int(SPREADS[-1]) + 1

Measures = NDArray[np.float32]


def _colour(piece: Object) -> int:
    return piece.colour % COLOURS


class Layout:
    def __init__(self, scene: Scene) -> None:
        counts = np.bincount([_colour(piece) for piece in scene.pieces], minlength=COLOURS)
        pieces = [piece for piece in scene.pieces if counts[_colour(piece)] <= MOST_OF_A_COLOUR]
        pieces.sort(key=_colour)
        self._index = {piece: index for index, piece in enumerate(pieces)}
        self._centres = np.array([(p.x + p.width / 2, p.y + p.height / 2) for p in pieces])
        self._colours = np.flatnonzero((counts > 0) & (counts <= MOST_OF_A_COLOUR))
        self._counts = counts[self._colours]
        self._fixed = np.full(MEASURES, np.inf, np.float32)
        self._fixed[AREAS] = np.bincount(scene.grid.ravel() % COLOURS, minlength=COLOURS)
        self._fixed[COUNTS] = [*counts, counts.sum()]

    def measures(self, shifts: Mapping[Object, Shift]) -> Measures:
        """With some pieces shifted. A measure that does not apply is infinite."""
        measures, centres = self._fixed.copy(), self._centres.copy()
        if not self._index:
            return measures
        for piece, shift in shifts.items():
            if piece in self._index:
                centres[self._index[piece]] += shift
        colours, counts = self._colours, self._counts[:, None]
        starts = self._counts.cumsum() - self._counts
        x, y = centres.T
        distances = np.abs(x[:, None] - x) + np.abs(y[:, None] - y)
        np.fill_diagonal(distances, np.inf)
        nearest = np.minimum.reduceat(distances, starts, axis=1)
        measures[colours[:, None] * COLOURS + colours] = np.add.reduceat(nearest, starts) / counts
        middles = np.add.reduceat(centres, starts) / counts
        strays = np.hypot(*(centres - middles.repeat(self._counts, axis=0)).T)
        measures[SPREADS[colours]] = np.add.reduceat(strays, starts)
        measures[SPREADS[-1]] = strays.sum()
        return measures
