"""The key of a state, for world models that define no `key` of their own.

A state that Python can hash is its own key. Any other state is frozen: its lists, sets, dicts,
arrays and objects become hashable values, and large ones become 64-bit digests to save memory.
"""

import dataclasses
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import numpy as np

from worldmodel.board import Board
from worldmodel.contract import State
from worldmodel.digests import NoDigest, compared_fields, compares_by_identity, key_digest
from worldmodel.parts import SEQUENCES, board_content, parts

SCALARS = frozenset({int, str, bool, float, bytes, type(None), np.int8, np.int64, np.bool_})
_LARGEST_KEPT_WHOLE = 16


class StateKey:
    """Freezes a state with care: it looks inside everything, even what Python could hash.

    Python hashes an object of a plain class by identity. That is right for a level's layout, which
    all states share, and wrong for a piece that `step` builds anew. So the objects that are parts
    of the start state stand for themselves, and all others are compared by their attributes.
    """

    def __init__(self, start: State = None) -> None:
        self._start = start
        self.shared = [part for part in (parts(start) or {}).values() if _is_plain_object(part)]
        self._frozen: dict[int, Hashable] = {id(part): part for part in self.shared}
        self._trusts_hashes = self._met_plain_object = False
        self._being_frozen: set[int] = set()
        # The name of a class whose objects could be neither looked into nor compared by value.
        self.opaque = ""

    def quickest(self) -> Callable[[State], Hashable]:
        """Return the cheapest key that is right for states like those that were frozen so far."""
        quick = StateKey(self._start)
        quick._trusts_hashes = not self._met_plain_object
        # States share most of their parts with the start, and `step` may not change those.
        for part in (parts(self._start) or {}).values():
            quick._frozen[id(part)] = quick(part)
        freeze = quick.__call__

        def itself(state: State) -> Hashable:
            try:
                hash(state)
            except TypeError:
                return freeze(state)
            return state  # type: ignore[no-any-return]

        def of_board(state: State) -> Hashable:
            try:
                return board_content(state)
            except (TypeError, AttributeError):
                return freeze(state)

        if not quick._trusts_hashes or not _hashes(self._start):
            return freeze
        return of_board if isinstance(self._start, Board) else itself

    def __call__(self, value: Any) -> Hashable:
        if type(value) in SCALARS:
            return value  # type: ignore[no-any-return]
        if (frozen := self._frozen.get(id(value))) is not None:
            return frozen
        if isinstance(value, SEQUENCES):
            return self._sequence(tuple(value))
        if isinstance(value, (set, frozenset)):
            return _compact(frozenset(value))
        if isinstance(value, dict):
            return _compact(frozenset(zip(value, map(self, value.values()), strict=True)))
        if isinstance(value, np.ndarray):
            if value.dtype.kind == "O":
                return self(value.tolist())
            return value.shape, hash(value.tobytes())
        if isinstance(value, bytearray):
            return hash(bytes(value))
        return self._object(value)

    def _sequence(self, items: tuple[Any, ...]) -> Hashable:
        if SCALARS.issuperset(map(type, items)) or (self._trusts_hashes and _hashes(items)):
            return _compact(items)
        return _compact(tuple(map(self, items)))

    def _object(self, value: Any) -> Hashable:
        by_identity, name = compares_by_identity(value), type(value).__name__
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            self._met_plain_object |= by_identity
            inside: Any = compared_fields(value)
        elif not by_identity and _hashes(value):
            return value  # type: ignore[no-any-return]
        elif (attributes := parts(value)) is not None:
            self._met_plain_object |= by_identity
            inside = dict(attributes)
        elif by_identity:
            self.opaque = name
            return value  # type: ignore[no-any-return]
        else:
            raise NoDigest(needs_key(name))
        if id(value) in self._being_frozen:
            return name
        self._being_frozen.add(id(value))
        try:
            return name, self(inside)
        finally:
            self._being_frozen.discard(id(value))


def needs_key(class_name: str) -> str:
    return f"the state holds a {class_name}, so the world model needs key(state)"


def state_digest(state: State) -> Hashable:
    return _digest_if_any(StateKey()(state))


def _compact(items: tuple[Any, ...] | frozenset[Any]) -> Hashable:
    if len(items) <= _LARGEST_KEPT_WHOLE:
        return items
    if isinstance(items, tuple):
        with suppress(TypeError, ValueError):
            return hash(bytes(items))
    return _digest_if_any(items)


def _digest_if_any(key: Hashable) -> Hashable:
    try:
        return key_digest(key)
    except NoDigest:
        return key


def _is_plain_object(value: Any) -> bool:
    return value is not None and compares_by_identity(value) and parts(value) is not None


def _hashes(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
