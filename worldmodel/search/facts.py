"""Describes a state as a set of numbered facts, and tells which states show something new."""

from collections.abc import Collection, Hashable, Iterator
from typing import Any

import numpy as np

from worldmodel.keys import SCALARS, StateKey
from worldmodel.parts import named_parts, parts

# The numbers of the facts, and an integer with one bit set for each.
FactSet = tuple[tuple[int, ...], int]
NEW_FACT, NEW_PAIR, NOTHING_NEW = 1, 2, 3
_FEW_ITEMS, _CACHED_PARTS = 16, 50_000


class Facts:
    """A fact is a small part's value, or a place where a large part differs from the start."""

    def __init__(self, start: Any, ignored: Collection[Any] = ()) -> None:
        self._start, self._ignored = named_parts(start), ignored
        self._numbers: dict[Hashable, int] = {}
        self._of_part: dict[tuple[Any, Any], FactSet] = {}
        self._freeze = StateKey(start)
        self._at_start = {name: self._work_out(name, part) for name, part in self._start.items()}

    def __call__(self, content: Any) -> FactSet:
        numbers: tuple[int, ...] = ()
        bits, start = 0, self._start
        for name, part in named_parts(content).items():
            if name in start and part is start[name]:
                found = self._at_start[name]
            else:
                try:
                    found = self._of_part.get((name, part)) or self._remember(name, part)
                except TypeError:
                    found = self._work_out(name, part)
            numbers += found[0]
            bits |= found[1]
        return numbers, bits

    def _remember(self, name: Any, part: Any) -> FactSet:
        if len(self._of_part) >= _CACHED_PARTS:
            self._of_part.clear()
        found = self._of_part[name, part] = self._work_out(name, part)
        return found

    def _work_out(self, name: Any, part: Any) -> FactSet:
        facts = () if name in self._ignored else self._facts(part, self._start.get(name), (name,))
        numbers = tuple({self._numbers.setdefault(fact, len(self._numbers)) for fact in facts})
        return numbers, sum(1 << number for number in numbers)

    def _facts(self, part: Any, start: Any, path: tuple[Any, ...]) -> Iterator[Hashable]:
        if _is_one_fact(part):
            yield path, self._freeze(part)
        elif isinstance(part, tuple | list) and len(part) <= _FEW_ITEMS:
            before = parts(start) or {}
            for name, item in (parts(part) or {}).items():
                if _is_one_fact(item):
                    yield (*path, name), self._freeze(item)
                else:
                    yield from self._differences(item, before.get(name), (*path, name))
        else:
            yield from self._differences(part, start, path)

    def _differences(self, value: Any, start: Any, path: tuple[Any, ...]) -> Iterator[Hashable]:
        if value is start:
            return
        if isinstance(value, bytes | bytearray):
            value = np.frombuffer(value, np.uint8)
            start = np.frombuffer(start, np.uint8) if type(start) in (bytes, bytearray) else None
        if isinstance(value, np.ndarray) and value.dtype.kind != "O":
            same_shape = isinstance(start, np.ndarray) and start.shape == value.shape
            places = np.flatnonzero(value != start) if same_shape else np.arange(value.size)
            for place, cell in zip(places.tolist(), value.flat[places].tolist(), strict=True):
                yield path, place, cell
        elif isinstance(value, set | frozenset):
            for member in value ^ (start if isinstance(start, set | frozenset) else frozenset()):
                yield path, member
        elif isinstance(value, str) and isinstance(start, str) and len(value) == len(start):
            pairs = enumerate(zip(value, start, strict=True))
            yield from ((path, place, new) for place, (new, old) in pairs if new != old)
        elif not _is_one_fact(value) and len(path) < 8 and (inside := parts(value)) is not None:
            before = parts(start) or {}
            yield from (((*path, name), "absent") for name in before if name not in inside)
            for name, part in inside.items():
                if part is not (old := before.get(name)):
                    yield from self._differences(part, old, (*path, name))
        elif (frozen := self._freeze(value)) != self._freeze(start):
            yield path, frozen


def _is_one_fact(value: Any) -> bool:
    """A single value, or a pair of them, which is usually a position."""
    if isinstance(value, tuple | list):
        return len(value) <= 2 and SCALARS.issuperset(map(type, value))
    return type(value) in SCALARS and not (isinstance(value, str | bytes) and len(value) > 8)


class Novelty:
    """Remembers which facts, and which pairs of facts, the states so far have shown."""

    def __init__(self) -> None:
        self._facts = 0
        self._partners: dict[int, int] = {}

    def rate(self, facts: FactSet) -> int:
        """Say what is new about a state, and remember it."""
        numbers, bits = facts
        rating, partners = NOTHING_NEW, self._partners
        for number in numbers:
            known = partners.get(number, 0)
            if bits | known != known:
                partners[number], rating = bits | known, NEW_PAIR
        if bits | self._facts != self._facts:
            self._facts |= bits
            return NEW_FACT
        return rating
