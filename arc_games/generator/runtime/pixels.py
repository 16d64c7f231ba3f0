"""Turns pictures into arrays of colours."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from arc_games.generator.runtime.world import Picture


@lru_cache(maxsize=1024)
def pixels_of(rows: tuple[str, ...]) -> NDArray[np.int8]:
    return np.array([["0123456789abcdef".find(pixel) for pixel in row] for row in rows], np.int8)


def frame_of(pictures: Iterable[Picture]) -> NDArray[np.int8]:
    """The frame that the engine's camera would draw."""
    frame = np.zeros((64, 64), np.int8)
    for _, x, y, _, rows in sorted(pictures, key=lambda picture: (picture.layer, picture.name)):
        pixels = pixels_of(tuple(rows))
        np.copyto(frame[y : y + len(rows), x : x + len(rows[0])], pixels, where=pixels >= 0)
    return frame
