"""A record of what a world model reads of a state, as the instructions that read it again."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice, product
from typing import Any

import numpy as np

from worldmodel.search.tuned.space import MOST_GUESSES, WORD, Untunable

# READ gives some bits of a word, and PROBE every piece that touches a set of cells.
READ, PROBE, EDIT, END = range(4)
# Cells share these bits in a large world. A probe then tells of a few pieces too many.
MASK_WORDS = 8
_MARGIN = 3
Cells = frozenset[Any]


def instruction(kind: int, value: int, word: int = 0) -> int:
    return word << 18 | (value & WORD) << 2 | kind


class Reads:
    """It numbers the sets of cells that pieces cover, and those that are probed for pieces."""

    def __init__(self) -> None:
        # A dict keeps the order, and drops what is read twice.
        self.made: dict[int, None] = {}
        self.probed: Cells | None = None
        self.sets: list[Cells] = [frozenset()]
        self.numbers = {self.sets[0]: 0}
        self.masks = np.zeros((WORD + 1, MASK_WORDS), np.int64)
        self._bits: dict[Hashable, int] = {}

    def clear(self) -> None:
        self.made, self.probed = {}, None

    def number(self, cells: Cells) -> int:
        if (number := self.numbers.get(cells)) is None:
            if (number := len(self.sets)) > WORD:
                raise Untunable("its pieces take too many places")
            self.numbers[cells] = number
            self.sets.append(cells)
            bits = {
                self._bits.setdefault(cell, len(self._bits)) % (64 * MASK_WORDS) for cell in cells
            }
            mask = sum(1 << bit for bit in bits).to_bytes(8 * MASK_WORDS)
            self.masks[number] = np.frombuffer(mask, np.int64)
        return number

    def read(self, word: int, mask: int = WORD) -> None:
        self.made[word << 18 | mask << 2] = None

    def read_all(self, words: Iterable[int]) -> None:
        for word in words:
            self.read(word)

    def covers(self, words: int) -> bool:
        """Whether so many words have all been read in full."""
        return all(instruction(READ, WORD, word) in self.made for word in range(words))

    def probe(self, cells: Cells) -> None:
        self.probed = cells
        self.made[(self.numbers.get(cells) or self.number(cells)) << 2 | PROBE] = None


def shape(cells: Iterable[Any]) -> Hashable:
    """Return what stays the same when a set of cells moves as one piece."""
    try:
        points = np.array(sorted(cells), int)
        return bytes((points - points[0]).data)
    except (TypeError, ValueError, IndexError):
        return frozenset(cells)


def shifted(piece: frozenset[Any], met: list[Cells]) -> Iterator[Cells]:
    """Yield a piece at each place in and around the box of the cells `met`, if they are numbers."""
    try:
        points = np.array([cell for cells in met for cell in cells], int)
        own, points = np.array(sorted(piece), int), points.reshape(len(points), -1)
    except (TypeError, ValueError):
        return
    first = own.reshape(len(own), -1)[0]
    strides = np.maximum(np.gcd.reduce(points - first), 1)
    lows, highs = (
        points.min(0) - first - _MARGIN * strides,
        points.max(0) - first + _MARGIN * strides,
    )
    kind = type(min(piece))
    make = getattr(kind, "_make", kind)
    for by in islice(product(*map(range, lows, highs + 1, strides)), MOST_GUESSES):
        yield frozenset(map(make, (own + by).tolist()))
