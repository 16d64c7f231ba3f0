"""Turns what a Gymnasium environment shows into a grid of symbols and a message."""

import re
import string
from collections.abc import Callable, Hashable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.ansi import AnsiDecoder
from rich.color import Color
from rich.style import Style
from rich.text import Text

from events.worlds import MOST_SYMBOLS, Symbol

_SPARE_GLYPHS = "@&%$*=~^!" + string.digits + string.ascii_letters
_MORE_GLYPHS = "".join(map(chr, range(0x100, 0x100 + MOST_SYMBOLS)))
_ANSI_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_ECHO = re.compile(r"\s*\(\w+\)\s*")
# It returns the glyphs that would suit a cell, its colour and its name.
type Describe = Callable[[Any], tuple[str, str, str]]


class Legend:
    """Gives each kind of cell the next symbol, when it is first seen."""

    def __init__(self, describe: Describe) -> None:
        self.symbols: list[Symbol] = []
        self._describe, self._values = describe, dict[Hashable, int]()

    def grid(self, rows: list[list[Any]]) -> NDArray[np.int16]:
        new = dict.fromkeys(cell for row in rows for cell in row if cell not in self._values)
        if len(self.symbols) + len(new) > MOST_SYMBOLS:
            raise ValueError(f"it shows more than {MOST_SYMBOLS} kinds of cell")
        # Cells that need no name are plain characters, which get the first choice of glyphs.
        for cell in sorted(new, key=lambda cell: bool(self._describe(cell)[2])):
            liked, colour, name = self._describe(cell)
            taken = {symbol.glyph for symbol in self.symbols}
            glyph = next(g for g in chain(liked, _SPARE_GLYPHS, _MORE_GLYPHS) if g not in taken)
            self._values[cell] = len(self.symbols)
            self.symbols.append(Symbol(glyph, colour, name or ("" if glyph == liked else liked)))
        return np.array([[self._values[cell] for cell in row] for row in rows], np.int16)


def array_cells(array: NDArray[Any]) -> list[list[Any]]:
    """A vector is one row. A third axis holds the numbers that make up a cell."""
    cells = np.atleast_3d(np.atleast_2d(array)).astype(int).tolist()
    return [[tuple(cell) for cell in row] for row in cells]


def describe_numbers(cell: tuple[int, ...]) -> tuple[str, str, str]:
    text = ",".join(map(str, cell))
    return (text, "", "") if len(text) == 1 else ("", "", text)


def describe_minigrid(cell: tuple[int, int, int]) -> tuple[str, str, str]:
    """Missions speak of things by the names that MiniGrid's documented encoding gives them."""
    from minigrid.core import constants

    kind, colour = constants.IDX_TO_OBJECT[cell[0]], constants.IDX_TO_COLOR[cell[1]]
    if kind in ("unseen", "empty"):
        return ("?", "#303030", kind) if kind == "unseen" else (".", "#000000", kind)
    states = {number: name for name, number in constants.STATE_TO_IDX.items()}
    name = f"{states[cell[2]]} {colour} {kind}" if kind == "door" else f"{colour} {kind}"
    # Kinds of one colour differ in brightness.
    shade = "".join(f"{int(part) * (20 - cell[0]) // 20:02X}" for part in constants.COLORS[colour])
    return "#" * (kind == "wall") + kind[0].upper() + kind[0], f"#{shade}", name


def text_cells(rendering: str) -> list[list[Any]]:
    """A line that echoes the last action is left out, so that one state always looks the same."""
    lines = [line for line in AnsiDecoder().decode(rendering) if not _ECHO.fullmatch(line.plain)]
    filled = [number for number, line in enumerate(lines) if line.plain.strip()] or [0]
    rows = [_styled(line) for line in lines[filled[0] : filled[-1] + 1]]
    width = max(map(len, rows), default=0)
    return [row + [(" ", None, None)] * (width - len(row)) for row in rows]


def describe_character(cell: tuple[str, Color | None, Color | None]) -> tuple[str, str, str]:
    character, ink, paper = cell
    if not (shown := paper or ink):
        return character, "", ""
    parts = [f"{word} {_named(colour)}" for word, colour in (("in", ink), ("on", paper)) if colour]
    return "", shown.get_truecolor().hex, " ".join([repr(character), *parts])


def _styled(line: Text) -> list[tuple[str, Color | None, Color | None]]:
    line.expand_tabs()
    styles = [Style()] * len(line.plain)
    for start, end, style in line.spans:
        if isinstance(style, Style):
            styles[start:end] = [style] * (end - start)
    return [(glyph, s.color, s.bgcolor) for glyph, s in zip(line.plain, styles, strict=True)]


def _named(colour: Color) -> str:
    if colour.number is None or colour.number > 15:
        return colour.get_truecolor().hex
    return "bright " * (colour.number > 7) + _ANSI_COLOURS[colour.number % 8]
