"""Tells the things that move from the background that they move over."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Colours are counted as bytes, so that -1, which stands for a cell that is not known, is one too.
_COLOURS = 256
# How many frames before a step are enough to show the background.
EARLIER_FRAMES = 8


class Background:
    """Learned from the frames of a level that came before a step, in order."""

    def __init__(self, frames: Iterable[ArrayLike]) -> None:
        self._frames = [np.asarray(frame) for frame in frames]

    def restlessness(self, before: NDArray[Any], after: NDArray[Any]) -> NDArray[np.float64]:
        """By colour, the share of its cells that change in a step. A floor's share is small."""
        frames = np.array([*self._frames, after]).astype(np.uint8)
        changed = frames[1:] != frames[:-1]
        moved = _count(frames[1:][changed]) + _count(frames[:-1][changed])
        shares: NDArray[np.float64] = moved / ((_count(before) + _count(after) + 1) * len(changed))
        return shares

    def usual(self, frame: NDArray[Any]) -> NDArray[np.bool_]:
        """The cells that have the colour which they had in most earlier frames."""
        if len(self._frames) < 3:
            return np.zeros(frame.shape, dtype=bool)
        usual: NDArray[np.bool_] = 2 * (np.array(self._frames) == frame).sum(0) > len(self._frames)
        return usual


def _count(cells: NDArray[Any]) -> NDArray[np.intp]:
    return np.bincount(cells.astype(np.uint8).ravel(), minlength=_COLOURS)
