"""Boards as text. A cell is written [column,row], as a world model indexes it."""

from collections.abc import Iterable, Mapping

from worldmodel.board.cells import Cell
from worldmodel.board.looks import Look
from worldmodel.perception.text import HEX, glyph_rows

_LARGEST_PICTURE = 150


def rows_or_sprites(letters: Mapping[Cell, str], on_grid: bool) -> str:
    if not on_grid or not letters:
        places: dict[str, list[Cell]] = {}
        for cell in sorted(letters):
            places.setdefault(letters[cell], []).append(cell)
        return "\n".join(f"{k} at {' '.join(map(str, places[k]))}" for k in sorted(places))
    columns, rows = (range(max(axis) + 1) for axis in zip(*letters, strict=True))
    tens = "".join(str(x // 10 % 10) if x % 10 == 0 and x else " " for x in columns).rstrip()
    lines = [("", tens)] * bool(tens) + [("", "".join(str(x % 10) for x in columns))]
    lines += [(str(y), "".join(letters.get(Cell(x, y), " ") for x in columns)) for y in rows]
    margin = max(len(str(rows[-1])), 2)
    return "\n".join(f"{number:<{margin}} {line}" for number, line in lines)


def legend(looks: Iterable[Look], glyphs: str = HEX) -> list[str]:
    """One line for each letter, with its pixels as rows of glyphs."""
    first = {look.letter: look for look in reversed(list(looks))}
    return [f"{letter} = {_picture(first[letter], glyphs)}" for letter in sorted(first)]


def _picture(look: Look, glyphs: str) -> str:
    pixels = look.pixels
    height, width = pixels.shape
    (colours,) = glyph_rows([sorted(set(pixels.flat) - {-1})], glyphs)
    if len(colours) == 1 and pixels.min() >= 0:
        return f"{width}×{height} of {colours if glyphs == HEX else repr(colours)}"
    if pixels.size > _LARGEST_PICTURE:
        return f"within {width}×{height}, of {'+'.join(colours)}"
    return "/".join(glyph_rows(pixels, glyphs)) + (f" (over {look.floor})" if look.floor else "")
