"""Grids as the agent sees them: as an image, a tile map, or crops side by side."""

import colorsys
import io
import string
from collections.abc import Sequence
from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from events.frames import Grid
from events.worlds import ARC, World
from worldmodel.perception import Lattice, tile_map
from worldmodel.perception.changes import patches
from worldmodel.perception.text import glyph_rows, no_claim, numbered

_IMAGE_SIDE = 512
_TILE_NAMES = ".#" + string.ascii_uppercase + string.ascii_lowercase + string.digits
_CROPS, _CROP_WIDTH, _CROP_HEIGHT, _MARGIN = 3, 32, 28, 1
# No crop begins after this many characters, so that a reply with several sets stays short.
_CROP_CHARACTERS = 1500
_STRIP_WIDTH = 140


def png(grid: Grid, world: World) -> bytes:
    scale = _IMAGE_SIDE // max(grid.shape)
    image = Image.fromarray(grid.astype(np.uint8).repeat(scale, 0).repeat(scale, 1))
    colours = (bytes.fromhex(s.colour[1:]) or _any_colour(n) for n, s in enumerate(world.symbols))
    image.putpalette(b"".join(colours))
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def _any_colour(symbol: int) -> bytes:
    """Steps of the golden ratio keep neighbouring hues apart."""
    parts = colorsys.hsv_to_rgb(symbol * 0.618 % 1, 0.6, 1 - symbol % 3 / 4)
    return bytes(int(255 * part) for part in parts)


def tiles(grid: Grid, lattice: Lattice, glyphs: str, x: int = 0, y: int = 0) -> str:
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
        plain, rows = (pattern == pattern[0, 0]).all(), glyph_rows(pattern, glyphs)
        lines.append(f"{name} = " + (f"all {rows[0][0]}" if plain else " ".join(rows)))
    return "\n".join(lines)


def side_by_side(
    where: NDArray[np.bool_], grids: dict[str, NDArray[Any]], glyphs: str = ARC.glyphs
) -> str:
    """Crops of each grid around the largest patches of `where`."""
    found, lines, shown = list(patches(where)), list[str](), 0
    while shown < min(len(found), _CROPS) and sum(map(len, lines)) < _CROP_CHARACTERS:
        patch, shown = found[shown], shown + 1
        ys, xs = (axis.tolist() for axis in np.nonzero(patch))
        left, top = max(min(xs) - _MARGIN, 0), max(min(ys) - _MARGIN, 0)
        right = min(max(xs) + _MARGIN + 1, left + _CROP_WIDTH, where.shape[1])
        bottom = min(max(ys) + _MARGIN + 1, top + _CROP_HEIGHT, where.shape[0])
        cut = max(xs) >= right or max(ys) >= bottom
        whole = f", part of x {min(xs)}-{max(xs)}, y {min(ys)}-{max(ys)}" if cut else ""
        crops = [grid[top:bottom, left:right] for grid in grids.values()]
        blank = no_claim(glyphs)
        key = f" ({blank} claims nothing)" if blank != "." and np.min(crops) < 0 else ""
        lines.append(f"x {left}-{right - 1}{whole}: {' | '.join(grids)}{key}")
        lines += _abreast(crops, top, glyphs)
    if len(found) > shown:
        lines.append(f"and {len(found) - shown} smaller patches")
    return "\n".join(lines)


def filmstrip(crops: Sequence[Grid], glyphs: str, x: int, y: int) -> str:
    """A frame that equals the one before it is left out."""
    shown = [n for n, crop in enumerate(crops) if not n or (crop != crops[n - 1]).any()]
    width, lines = crops[0].shape[1], []
    for row in batched(shown, max(_STRIP_WIDTH // (width + 3), 1)):
        lines.append(f"x {x}-{x + width - 1}: frames {' | '.join(map(str, row))}")
        lines += _abreast([crops[n] for n in row], y, glyphs)
    return "\n".join(lines)


def _abreast(crops: Sequence[NDArray[Any]], top: int, glyphs: str) -> list[str]:
    rows = zip(*(glyph_rows(crop, glyphs) for crop in crops), strict=True)
    return numbered([" | ".join(row) for row in rows], top)
