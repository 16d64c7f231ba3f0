"""Splits a plain state into variables: pieces, sets of members, and the rest as one."""

import copy
import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from worldmodel.contract import State
from worldmodel.parts import parts
from worldmodel.search.tuned.reads import Reads, shape
from worldmodel.search.tuned.space import WORD, Full, Unfit, Untunable
from worldmodel.search.tuned.traced_sets import Bits, Members, Piece, Traced

# One builds a part of a state from the values of the leaves, and one collects those from it.
_Build = Callable[[list[Any]], Any]
_Collect = Callable[[Any, list[Any]], None]
READS_ALL = "each step reads nearly all of the state"


class Numbering:
    """Numbers the values of a variable as they are met."""

    def __init__(self, most: int = WORD + 1) -> None:
        self.values: list[Any] = []
        self._numbers: dict[Hashable, int] = {}
        self._most = most

    def __call__(self, value: Hashable) -> int:
        if value not in self._numbers:
            if len(self.values) == self._most:
                raise Full
            self._numbers[value] = len(self.values)
            self.values.append(value)
        return self._numbers[value]


class PlainVariables:
    """What never changed in the `samples` is taken to be constant, until a state shows otherwise.

    The pieces come first in a row, then the rest, which every step is taken to read, and then the
    sets of members. `room` multiplies the bits that those are given.
    """

    def __init__(self, samples: Sequence[State], room: int) -> None:
        self.reads, self.rest = Reads(), Numbering()
        self._leaves: list[list[Any]] = []
        self._build, self._collect = self._split(list(samples), False)
        sets = [n for n, values in enumerate(self._leaves) if _all_sets(values)]
        self._pieces = [n for n in sets if len(set(map(shape, set(self._leaves[n])))) == 1]
        self._others = [n for n in range(len(self._leaves)) if n not in sets]
        if not sets:
            raise Untunable("no frozensets of cells change in its states")
        self.pieces = range(len(self._pieces))
        self._sizes = [len(self._leaves[n][0]) for n in self._pieces]
        self.variables = range(len(self._pieces) + bool(self._others))
        self.size, self._bits = len(self.variables), dict[int, Bits]()
        for n in (n for n in sets if n not in self._pieces):
            met = len(frozenset().union(*self._leaves[n]))
            self._bits[n] = Bits(self.reads, self.size, (met + 16) * room)
            self.size += len(self._bits[n].words)
        self.cells = [place for bits in self._bits.values() for place in bits.places]
        self._given: list[Any] = []

    def unpack(self, row: list[int], traced: bool = False) -> State:
        values: list[Any] = [None] * len(self._leaves)
        reads, sets = self.reads, self.reads.sets
        for word, n in enumerate(self._pieces):
            values[n] = Piece(reads, word, sets[row[word]]) if traced else sets[row[word]]
        if self._others:
            reads.read(word := len(self._pieces))
            for n, value in zip(self._others, self.rest.values[row[word]], strict=True):
                values[n] = value
        for n, bits in self._bits.items():
            values[n] = Members(bits, bits.unpack(row)) if traced else bits.unpack(row)
        self._given = values if traced else self._given
        return self._build(values)

    def pack(self, state: State, before: list[int] | None = None) -> list[int]:
        """With `before`, the state comes from the last traced one, and what it replaced is read."""
        values: list[Any] = []
        self._collect(state, values)
        row = before[:] if before else [0] * self.size
        for word, n in enumerate(self._pieces):
            if before:
                if values[n] is self._given[n]:
                    continue
                self._given[n].whole()
            row[word] = self.reads.number(cells := _plain(values[n]))
            if len(cells) not in (0, self._sizes[word]):
                raise Unfit
        if self._others:
            row[len(self._pieces)] = self.rest(tuple(values[n] for n in self._others))
        for n, bits in self._bits.items():
            if type(values[n]) is Members and values[n].bits is bits:
                bits.pack(values[n].value, row)
            else:
                self.reads.read_all(bits.words)
                bits.pack(_plain(values[n]), row)
        return row

    def _split(self, values: list[Any], beside_pieces: bool) -> tuple[_Build, _Collect]:
        first = values[0]
        if not beside_pieces and all(_same(value, first) for value in values):

            def constant(value: Any, found: list[Any]) -> None:
                if value is not first and not _same(value, first):
                    raise Unfit

            return lambda leaves: first, constant
        inside = [parts(value) or {} for value in values]
        make = _maker(first)
        if not make or any(each.keys() != inside[0].keys() for each in inside):
            place = len(self._leaves)
            self._leaves.append(values)
            return lambda leaves: leaves[place], lambda value, found: found.append(value)
        # A set that has not moved yet is probably a piece, if it is listed with pieces.
        listed = type(first) in (tuple, list, dict) and _all_sets(list(inside[0].values()))
        split = [self._split([each[name] for each in inside], listed) for name in inside[0]]
        builds, collects = zip(*split, strict=True)
        names, is_row = list(inside[0]), isinstance(first, tuple | list)

        def collect(value: Any, found: list[Any]) -> None:
            items = value if is_row else parts(value)
            if type(value) is not type(first) or len(items or ()) != len(names):
                raise Unfit
            for number, part in enumerate(collects):
                part(items[number if is_row else names[number]], found)  # type: ignore[index]

        return lambda leaves: make([build(leaves) for build in builds]), collect


def _maker(first: Any) -> Callable[[list[Any]], Any] | None:
    """Return what builds a container like this one from its items, if it is of a known kind."""
    if type(first) in (tuple, list):
        return type(first)
    if isinstance(first, tuple) and hasattr(first, "_make"):
        return first._make  # type: ignore[no-any-return]
    names = list(parts(first) or ())
    if type(first) is dict:
        return lambda items: dict(zip(names, items, strict=True))
    if not dataclasses.is_dataclass(first):
        return None

    def make(items: list[Any]) -> Any:
        made = copy.copy(first)
        for name, item in zip(names, items, strict=True):
            object.__setattr__(made, name, item)
        return made

    return make


def _all_sets(values: list[Any]) -> bool:
    return all(type(value) is frozenset for value in values)


def _same(value: Any, other: Any) -> bool:
    """Arrays are the same only if they are one object."""
    try:
        return value is other or (value == other) is True
    except ValueError:
        return False


def _plain(value: Any) -> frozenset[Hashable]:
    if type(value) is frozenset:
        return value
    if isinstance(value, Traced):
        return value.whole()
    raise Unfit
