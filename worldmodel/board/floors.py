"""Guesses what lies under the things of a level's first frame."""

from collections import Counter
from functools import cached_property

import numpy as np

from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.tiles import Reading
from worldmodel.contract import Grid

# A letter with more cells than this may be a floor, though nothing has been seen to stand on it.
_FEW = 2
# A letter that took a smaller share of all the steps is more likely a target than the floor.
_WALKED = 0.15
# Among symbols, a floor has at least this share of the cells that the commonest one has.
_WIDESPREAD = 0.25


class FloorGuesser:
    """`stood_on` has, for each letter that has moved, the letters that it was seen on."""

    def __init__(self, reading: Reading, stood_on: dict[str, Counter[str]], drawn: bool) -> None:
        self._reading, self._drawn = reading, drawn
        walks = sum(stood_on.values(), Counter[str]())
        self._walked = {floor for floor, n in walks.items() if n >= _WALKED * walks.total()}
        self._movers = set(stood_on)

    def guess(self, cell: Cell, stack: str) -> str | None:
        """The pixels around a thing count most, then the history, then the neighbouring tiles."""
        own = self._reading[cell].pixels

        def likelihood(letter: str) -> tuple[object, ...]:
            pixels, plenty = self._pictures[letter], self._counts[letter] > _FEW
            plainer = len(np.unique(pixels)) < len(np.unique(own))
            around = _same_corners(own, pixels) and (plenty or plainer)
            through = _showing_through(own, pixels) if around else 0
            known = letter in self._walked or letter in self._shown
            return around, around and plenty, through, known, plenty, self._fit(cell, letter)

        others = [k for k in self._counts if k not in stack and k not in self._movers]
        if not self._drawn:
            others = [k for k in others if k in self._walked or k in self._widespread]
        return max(others, key=likelihood, default=None)

    def _fit(self, cell: Cell, letter: str) -> float:
        """How often the letter has such neighbours elsewhere, which continues a pattern."""
        beside = [(way, self._lowest.get(cell + way)) for way in MOVES.values()]
        pairs = [self._pairs[letter, way, other] for way, other in beside]
        return sum(map(bool, pairs)) + sum(pairs) / (4 * self._counts[letter] + 1)

    @cached_property
    def _widespread(self) -> set[str]:
        """Symbols show no floor around a thing. A floor is common, and seldom lines every edge."""
        right, bottom = max(self._reading)
        edge = {k for (x, y), k in self._lowest.items() if x in (0, right) or y in (0, bottom)}
        counts = {k: n for k, n in self._counts.items() if {k} != edge and n > _FEW}
        counts = counts or self._counts
        return {k for k, n in counts.items() if n >= _WIDESPREAD * max(counts.values())}

    @cached_property
    def _lowest(self) -> dict[Cell, str]:
        return {cell: look.floor or look.letter for cell, look in self._reading.items()}

    @cached_property
    def _pairs(self) -> Counter[tuple[str, Cell, str | None]]:
        lowest = self._lowest
        return Counter(
            (lowest[cell], way, lowest.get(cell + way)) for cell in lowest for way in MOVES.values()
        )

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(look.letter for look in self._reading.values())

    @cached_property
    def _pictures(self) -> dict[str, Grid]:
        return {look.letter: look.pixels for look in reversed(self._reading.values())}

    @cached_property
    def _shown(self) -> set[str]:
        """The common letters that show around some rare one."""
        rare = [self._pictures[letter] for letter, n in self._counts.items() if n <= _FEW]
        return {
            letter
            for letter, count in self._counts.items()
            if count > _FEW and any(_same_corners(thing, self._pictures[letter]) for thing in rare)
        }


def _same_corners(thing: Grid, floor: Grid) -> bool:
    corners = np.s_[:: len(thing) - 1 or 1, :: thing.shape[1] - 1 or 1]
    return bool((thing[corners] == floor[corners]).all())


def _showing_through(thing: Grid, floor: Grid) -> int:
    """How many pixels of a thing are of colours that it has only where the floor has them."""
    return int(np.count_nonzero(~np.isin(thing, thing[thing != floor])))
