"""Takes a state apart, whichever containers or classes the world model built it from."""

import dataclasses
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache
from itertools import islice
from operator import attrgetter, itemgetter, methodcaller
from types import FunctionType, MethodType, ModuleType
from typing import Any

from worldmodel.board import Board

SEQUENCES = (tuple, list, deque)
LETTER = "letter "
_MOST_READ = 24
_WHOLE = (Enum, type, FunctionType, MethodType, ModuleType)


def parts(value: Any) -> Mapping[Any, Any] | None:
    """Return the items of a container or an object by name or index, or None if it has none."""
    if isinstance(value, SEQUENCES):
        names = getattr(value, "_fields", None)
        return dict(enumerate(value) if names is None else zip(names, value, strict=True))
    if isinstance(value, Board):
        return {"changes": value.changes, **value.values}
    if isinstance(value, Mapping):
        return value
    if isinstance(value, _WHOLE):
        return None
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {field.name: getattr(value, field.name) for field in fields if field.compare}
    slots = {name: getattr(value, name, None) for name in _slots(value.__class__)}
    return slots | getattr(value, "__dict__", {}) or None


def named_parts(state: Any) -> Mapping[Any, Any]:
    """Return a state's parts. A state that has none is its own only part."""
    return parts(state) or {"state": state}


def part_readers(start: Any) -> dict[Any, Callable[[Any], Any]]:
    """Return a function for each of the first parts, which reads it from states like `start`.

    These are the parts as a player thinks of them, so a board has one for each of its letters.
    """
    readers: dict[Any, Callable[[Any], Any]]
    if isinstance(start, Board):
        readers = {name: _value_reader(name) for name in start.values}
        for letter in sorted({start[cell] for cell in start.all()}):
            readers[LETTER + letter] = methodcaller("all", letter)
    elif not (inside := parts(start)):
        readers = {"state": lambda state: state}
    else:
        by_item = isinstance(start, Mapping)
        readers = {
            name: itemgetter(name) if by_item or isinstance(name, int) else attrgetter(name)
            for name in islice(inside, _MOST_READ)
        }
    return dict(islice(readers.items(), _MOST_READ))


def read_parts(readers: Mapping[Any, Callable[[Any], Any]], state: Any) -> dict[Any, Any]:
    """A part that this state lacks is None."""
    found = dict.fromkeys(readers)
    for name, read in readers.items():
        with suppress(LookupError, AttributeError, TypeError):
            found[name] = read(state)
    return found


def board_content(board: Board) -> tuple[frozenset[Any], frozenset[Any]]:
    """Return a value that is equal for equal boards of one level, and quicker to hash."""
    return frozenset(board.changes.items()), frozenset(board.values.items())


def label(name: Any) -> str:
    return f"[{name}]" if isinstance(name, int) else str(name)[:40]


def _value_reader(name: str) -> Callable[[Board], Any]:
    return lambda board: board.values[name]


@cache
def _slots(kind: type) -> tuple[str, ...]:
    declared = (vars(base).get("__slots__", ()) for base in kind.__mro__)
    names = (name for slots in declared for name in ([slots] if isinstance(slots, str) else slots))
    return tuple(name for name in names if not name.startswith("__"))
