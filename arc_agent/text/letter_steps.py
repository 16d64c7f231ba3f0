"""A step on a board of tiles, told by its letters and cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from worldmodel.board import BoardReader, Cell
from worldmodel.board.looks import UNNAMED
from worldmodel.board.tiles import Reading, cut

# On smaller tiles a thing spans several, and so it does when more cells change.
_SMALLEST_TILE, _MOST_CELLS = 3, 12
Letters = dict[Cell, str]


@dataclass(frozen=True)
class LetterStep:
    """The `lines` account for the `pixels`."""

    lines: list[str]
    pixels: NDArray[np.bool_]


def letters_moved(before: Reading, reader: BoardReader) -> LetterStep | None:
    """None unless a letter moved. `before` is the reading of the same level, one step earlier."""
    if not reader.world.pixels or reader.lattice.size < _SMALLEST_TILE:
        return None
    cells = [c for c, look in reader.reading.items() if look.letter != before[c].letter]
    was, now = ({c: side[c].letter for c in sorted(cells)} for side in (before, reader.reading))
    if len(cells) > _MOST_CELLS or UNNAMED in (*was.values(), *now.values()):
        return None
    shifts = {k: _shift(k, was, now) for k in now.values() if k in reader.looks.floors}
    moves = {letter: shift for letter, shift in shifts.items() if shift}
    # When a row of like things is pushed, its first seems to leap. Pixels tell that better.
    leaps = any(
        before[cell + _towards(moves[k])].letter == k
        for cell, k in was.items()
        if k in moves and cell + _towards(moves[k]) not in was
    )
    if not moves or leaps or len(moves) < len(shifts):
        return None
    lines = [_move(cell, moves, was, now) for cell in now if now[cell] in moves]
    lines += [f"{was[c]}→{now[c]} at {c}" for c in now if not {was[c], now[c]} & moves.keys()]
    pixels = np.zeros(reader.grid.shape, dtype=bool)
    for cell in cells:
        cut(pixels, reader.lattice)[cell.y, cell.x] = True
    return LetterStep(lines, pixels & ~reader.margins.hidden)


def _shift(letter: str, was: Letters, now: Letters) -> Cell | None:
    """The one shift that takes the cells which a letter left to those that it came to."""
    left, came = ([cell for cell in side if side[cell] == letter] for side in (was, now))
    if len(left) != len(came):
        return None
    shifts = {to - origin for origin, to in zip(left, came, strict=True)}
    return shifts.pop() if len(shifts) == 1 else None


def _towards(shift: Cell) -> Cell:
    return Cell(*np.sign(shift).tolist())


def _move(cell: Cell, moves: dict[str, Cell], was: Letters, now: Letters) -> str:
    """The floors are named unless the move covers the same letter that it uncovers."""
    dx, dy = shift = moves[now[cell]]
    ways = ("right" if dx > 0 else "left", dx), ("down" if dy > 0 else "up", dy)
    line = f"{now[cell]} moved {', '.join(f'{way} {abs(n)}' for way, n in ways if n)} to {cell}"
    floors = {"off": now[cell - shift], "onto": was[cell]}
    if floors["off"] == floors["onto"]:
        return line
    return " ".join([line, *(f"{word} {k}" for word, k in floors.items() if k not in moves)])
