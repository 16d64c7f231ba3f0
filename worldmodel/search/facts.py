"""Describes a state as a set of numbered facts, and tells which states show something new."""

from collections.abc import Callable, Collection, Hashable, Iterator
from typing import Any

import numpy as np

from worldmodel.keys import SCALARS, StateKey
from worldmodel.parts import named_parts, parts

# The numbers of the facts, and an integer with one bit set for each.
FactSet = tuple[tuple[int, ...], int]
NEW_FACT, NEW_PAIR, NOTHING_NEW = 1, 2, 3
_FEW_ITEMS, _CACHED_PARTS = 16, 50_000
# A union written in place would be built again at every call.
_SEQUENCES, _SETS = (tuple, list), (set, frozenset)
_BYTES, _TEXTS = (bytes, bytearray), (str, bytes)


class Facts:
    """A fact is a small part's value, or a place where a large part differs from the start."""

    def __init__(self, start: Any, ignored: Collection[Any] = ()) -> None:
        self._start, self._ignored = named_parts(start), ignored
        self._items_at_start = {name: parts(part) or {} for name, part in self._start.items()}
        self._numbers: dict[Hashable, int] = {}
        # The facts of a part by its name and value, and of an item by its part, name and value.
        self._known: dict[tuple[Any, ...], FactSet] = {}
        self._freeze = StateKey(start)
        self._at_start = {name: self._of_part(name, part) for name, part in self._start.items()}

    def __call__(self, content: Any) -> FactSet:
        numbers: tuple[int, ...] = ()
        bits, start, known = 0, self._start, self._known
        for name, part in named_parts(content).items():
            if name in start and part is start[name]:
                found = self._at_start[name]
            else:
                try:
                    found = known.get((name, part)) or self._remember(self._of_part, name, part)
                except TypeError:
                    found = self._of_part(name, part)
            numbers += found[0]
            bits |= found[1]
        return numbers, bits

    def _remember(self, work_out: Callable[..., FactSet], *question: Any) -> FactSet:
        if len(self._known) >= _CACHED_PARTS:
            self._known.clear()
        found = self._known[question] = work_out(*question)
        return found

    def _of_part(self, name: Any, part: Any) -> FactSet:
        if name in self._ignored:
            return (), 0
        if not isinstance(part, _SEQUENCES) or len(part) > _FEW_ITEMS or _is_one_fact(part):
            return self._of_value(part, self._start.get(name), (name,))
        numbers: tuple[int, ...] = ()
        bits, known = 0, self._known
        for place, item in (parts(part) or {}).items():
            try:
                question = name, place, item
                found = known.get(question) or self._remember(self._of_item, *question)
            except TypeError:
                found = self._of_item(name, place, item)
            numbers += found[0]
            bits |= found[1]
        return numbers, bits

    def _of_item(self, name: Any, place: Any, item: Any) -> FactSet:
        return self._of_value(item, self._items_at_start.get(name, {}).get(place), (name, place))

    def _of_value(self, value: Any, start: Any, path: tuple[Any, ...]) -> FactSet:
        whole = _is_one_fact(value)
        facts = [(path, self._freeze(value))] if whole else self._differences(value, start, path)
        numbers = tuple({self._numbers.setdefault(fact, len(self._numbers)) for fact in facts})
        return numbers, sum(1 << number for number in numbers)

    def _differences(self, value: Any, start: Any, path: tuple[Any, ...]) -> Iterator[Hashable]:
        if value is start:
            return
        if isinstance(value, _BYTES):
            value = np.frombuffer(value, np.uint8)
            start = np.frombuffer(start, np.uint8) if type(start) in _BYTES else None
        if isinstance(value, np.ndarray) and value.dtype.kind != "O":
            same_shape = isinstance(start, np.ndarray) and start.shape == value.shape
            places = np.flatnonzero(value != start) if same_shape else np.arange(value.size)
            for place, cell in zip(places.tolist(), value.flat[places].tolist(), strict=True):
                yield path, place, cell
        elif isinstance(value, _SETS):
            for member in value ^ (start if isinstance(start, _SETS) else frozenset()):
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
    if isinstance(value, _SEQUENCES):
        return len(value) <= 2 and SCALARS.issuperset(map(type, value))
    return type(value) in SCALARS and not (isinstance(value, _TEXTS) and len(value) > 8)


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
