"""64-bit digests that are equal when the values are, in every process forked from this one.

Pickles can differ for equal values, and `hash()` collides on small ones: hash(-1) == hash(-2).
Each leaf is therefore replaced by a well-mixed number first, and those numbers are hashed together.
"""

import dataclasses
import os
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from worldmodel.board import Board
from worldmodel.faults import ContractError
from worldmodel.parts import board_content

_CACHED_PARTS = 100_000


class NoDigest(ContractError):
    """The value has no digest, because only its own `==` can tell what is equal to it."""


class _Parts(dict[Any, int]):
    """The parts of keys recur, so most are digested by one lookup."""

    def __missing__(self, value: Any) -> int:
        if len(self) >= _CACHED_PARTS:
            self.clear()
        digest = self[value] = key_digest(value)
        return digest


_part = _Parts().__getitem__
# Holds objects that equal only themselves, so that no id is used twice.
_identities: dict[int, tuple[object, int]] = {}


def key_digest(key: Any) -> int:
    """Return the digest of a hashable value."""
    if isinstance(key, tuple):
        return hash(tuple(map(_part, key)))
    if isinstance(key, frozenset):
        return hash((frozenset(map(_part, key)), "set"))
    if isinstance(key, int | np.integer | np.bool_):
        return hash(f"number {int(key)}")
    if isinstance(key, Real):
        return key_digest(int(float(key))) if float(key).is_integer() else hash(repr(float(key)))
    if isinstance(key, str):
        return hash("text " + key)
    if isinstance(key, bytes):
        return hash(b"bytes " + key)
    if key is None or isinstance(key, Enum | range):
        return hash(repr(key))
    if isinstance(key, Board):
        return key_digest(board_content(key))
    if compares_by_identity(key):
        return _identities.setdefault(id(key), (key, hash(f"{os.getpid()} {id(key)}")))[1]
    if dataclasses.is_dataclass(key):
        return key_digest((type(key).__name__, *compared_fields(key)))
    raise NoDigest(f"a {type(key).__name__} has no digest")


def compares_by_identity(value: Any) -> bool:
    kind: Any = type(value)
    return kind.__eq__ is object.__eq__


def compared_fields(value: Any) -> list[Any]:
    return [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
