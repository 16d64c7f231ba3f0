"""Grids as the agent sees them: as an image, a tile map, or crops side by side."""

import io
import string
from collections.abc import Sequence
from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from events.frames import PALETTE, SIDE, Grid
from worldmodel.perception import Lattice, tile_map
from worldmodel.perception.changes import patches
from worldmodel.perception.text import hex_rows, numbered

_IMAGE_SIDE = 512
_TILE_NAMES = ".#" + string.ascii_uppercase + string.ascii_lowercase + string.digits
_CROPS, _CROP_WIDTH, _CROP_HEIGHT, _MARGIN = 3, 32, 28, 1
# No crop begins after this many characters, so that a reply with several sets stays short.
_CROP_CHARACTERS = 1500
_STRIP_WIDTH = 140


def png(grid: Grid) -> bytes:
    scale = _IMAGE_SIDE // max(grid.shape)
    image = Image.fromarray((grid % 16).astype(np.uint8).repeat(scale, 0).repeat(scale, 1))
    image.putpalette(bytes.fromhex("".join(colour[1:] for colour in PALETTE)))
    image.save(buffer := io.BytesIO(), "PNG", bits=4)
    return buffer.getvalue()


def tiles(grid: Grid, lattice: Lattice, x: int = 0, y: int = 0) -> str:
    """`x`, `y` is where a crop lies in the whole grid."""
    kinds, patterns = tile_map(grid, lattice)
    names = _TILE_NAMES.ljust(len(patterns), "?")
    size, left, top = lattice.size, x + lattice.x, y + lattice.y
    lines = [
        f"Tiles of {size}×{size}: column c, row r begins at x={left}+{size}c, y={top}+{size}r.",
        "    " + "".join(str(column % 10) for column in range(kinds.shape[1])),
        *(f"{n:<3} " + "".join(names[kind] for kind in row) for n, row in enumerate(kinds)),
    ]
    for name, pattern in zip(_TILE_NAMES, patterns, strict=False):
        plain = (pattern == pattern[0, 0]).all()
        lines.append(
            f"{name} = " + (f"all {pattern[0, 0]:x}" if plain else " ".join(hex_rows(pattern)))
        )
    return "\n".join(lines)


def side_by_side(where: NDArray[np.bool_], grids: dict[str, NDArray[Any]]) -> str:
    """Crops of each grid around the largest patches of `where`."""
    found, lines, shown = list(patches(where)), list[str](), 0
    while shown < min(len(found), _CROPS) and sum(map(len, lines)) < _CROP_CHARACTERS:
        patch, shown = found[shown], shown + 1
        ys, xs = (axis.tolist() for axis in np.nonzero(patch))
        left, top = max(min(xs) - _MARGIN, 0), max(min(ys) - _MARGIN, 0)
        right = min(max(xs) + _MARGIN + 1, left + _CROP_WIDTH, SIDE)
        bottom = min(max(ys) + _MARGIN + 1, top + _CROP_HEIGHT, SIDE)
        cut = max(xs) >= right or max(ys) >= bottom
        whole = f", part of x {min(xs)}-{max(xs)}, y {min(ys)}-{max(ys)}" if cut else ""
        lines.append(f"x {left}-{right - 1}{whole}: {' | '.join(grids)}")
        lines += _abreast([grid[top:bottom, left:right] for grid in grids.values()], top)
    if len(found) > shown:
        lines.append(f"and {len(found) - shown} smaller patches")
    return "\n".join(lines)


def filmstrip(crops: Sequence[Grid], x: int, y: int) -> str:
    """A frame that equals the one before it is left out."""
    shown = [n for n, crop in enumerate(crops) if not n or (crop != crops[n - 1]).any()]
    width, lines = crops[0].shape[1], []
    for row in batched(shown, max(_STRIP_WIDTH // (width + 3), 1)):
        lines.append(f"x {x}-{x + width - 1}: frames {' | '.join(map(str, row))}")
        lines += _abreast([crops[n] for n in row], y)
    return "\n".join(lines)


def _abreast(crops: Sequence[NDArray[Any]], top: int) -> list[str]:
    return numbered([" | ".join(row) for row in zip(*map(hex_rows, crops), strict=True)], top)
