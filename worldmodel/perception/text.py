"""Grids as text: one glyph a cell, and another character where nothing is claimed."""

from collections.abc import Sequence
from itertools import chain, count, groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

from events.worlds import ARC

HEX = ARC.glyphs


def no_claim(glyphs: str) -> str:
    """The first of some plain characters that is no glyph."""
    return next(mark for mark in chain(".?·", map(chr, count(0x2591))) if mark not in glyphs)


def glyph_rows(grid: ArrayLike, glyphs: str = HEX) -> list[str]:
    blank = no_claim(glyphs)
    marks = glyphs + no_claim(glyphs + blank) + blank
    cells = np.clip(np.asarray(grid).astype(int), -1, len(glyphs))
    return ["".join([marks[cell] for cell in row]) for row in cells.tolist()]


def grid_of(lines: str | Sequence[str], glyphs: str) -> NDArray[np.int16]:
    """A character that is no glyph claims nothing, nor does the rest of a short line."""
    rows = lines.splitlines() if isinstance(lines, str) else lines
    width, values = max(map(len, rows), default=0), {ord(k): n for n, k in enumerate(glyphs)}
    text = "".join(row.ljust(width, "\0") for row in rows).encode("utf-32-le", "replace")
    table = np.full(max(values, default=0) + 2, -1, np.int16)
    table[list(values)] = list(values.values())
    return table.take(np.frombuffer(text, "<u4"), mode="clip").reshape(len(rows), width)


def show(grid: ArrayLike, x: int = 0, y: int = 0, glyphs: str = HEX) -> str:
    """With rulers. `x`, `y` is where a crop lies in the whole grid."""
    rows = glyph_rows(grid, glyphs)
    return "\n".join([*ruler(x, len(rows[0])), *numbered(rows, y)])


def ruler(first: int, width: int) -> list[str]:
    """The tens stand over the columns that end in 0, and over the first if there is room."""
    columns, tens = range(first, first + width), ""
    for x in columns:
        if x % 10 == 0 or (x == first and (x < 100 or x % 10 < 9)):
            tens = tens.ljust(x - first) + str(x // 10)
    return [f"{'x':>5} {tens}".rstrip(), f"{'y':<5} " + "".join(str(x % 10) for x in columns)]


def numbered(rows: list[str], first: int) -> list[str]:
    """Equal rows in a run are written once."""
    lines = []
    for row, run in groupby(rows):
        last = first + len(list(run)) - 1
        lines.append(f"{first if last == first else f'{first}-{last}':<5} {row}")
        first = last + 1
    return lines
