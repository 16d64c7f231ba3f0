"""Tells whether a step has changed a piece that the player did not name as movable."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from operator import attrgetter, eq, itemgetter
from typing import Any

from worldmodel.board import Board
from worldmodel.contract import State
from worldmodel.faults import ContractError
from worldmodel.keys import StateKey
from worldmodel.parts import parts
from worldmodel.search.steering import Moved

Keys = tuple[Any, ...]
Readers = tuple[Callable[[Any], Any], ...]
_KEY = re.compile(r"""\[['"]?(.+?)['"]?\]|([^.\[]+|\[)""")
_MOST_TOLD = 12


def holding(movable: Sequence[str], start: State) -> Moved:
    if isinstance(start, Board):
        return _holding_letters(start, "".join(movable))
    held = list(_other_parts(start, [_keys(start, name) for name in movable]))

    def moved(before: State, after: State) -> str:
        for name, readers, same in held:
            old, new = before, after
            try:
                for read in readers:
                    old, new = read(old), read(new)
            except (LookupError, AttributeError, TypeError):
                return name
            if old is not new and not same(old, new):
                return name
        return ""

    return moved


def _holding_letters(start: Board, movable: str) -> Moved:
    """A letter that is only covered has not moved, and a floor is no piece."""
    letters = sorted({start[cell] for cell in start.all()})
    floors = {start.under(cell) for cell in start.all(movable)}
    if missing := [letter for letter in movable if letter not in (*letters, *floors)]:
        raise ContractError(f"movable: the board has no {missing[0]!r}, only {' '.join(letters)}")
    held = {letter for letter in letters if letter not in movable and letter not in floors}

    def moved(before: Board, after: Board) -> str:
        edits = after._edits_since(before)
        return min((k for old, new in edits for k in old if k in held and k not in new), default="")

    return moved


def _keys(start: State, name: str) -> Keys:
    """Read a name such as `pieces[2]` as the keys that lead to that part."""
    value, path, keys = start, "", list[Any]()
    for indexed, named in _KEY.findall(re.sub(r"^state(?=[.\[])", "", name.strip())) or [("", "")]:
        inside = _parts(value)
        known = dict(zip(map(str, range(len(inside))), inside, strict=True))
        known = (known if isinstance(value, tuple) else {}) | {str(key): key for key in inside}
        if (indexed or named) not in known:
            told = [_name(path, value, key) for key in inside]
            more = " and more" * (len(told) > _MOST_TOLD)
            there = f"There are {', '.join(told[:_MOST_TOLD])}{more}"
            there = there if told else f"{path or 'The state'} cannot be taken apart"
            raise ContractError(f"movable: {name[:60]!r} is no part of the state. {there}")
        keys.append(known[indexed or named])
        value, path = inside[keys[-1]], _name(path, value, keys[-1])
    return tuple(keys)


def _other_parts(
    value: Any, named: Sequence[Keys], path: str = "", readers: Readers = ()
) -> Iterator[tuple[str, Readers, Callable[[Any, Any], Any]]]:
    for key, part in _parts(value).items():
        read = itemgetter(key) if _by_item(value, key) else attrgetter(key)
        below = [keys[1:] for keys in named if keys[0] == key]
        if not below:
            yield _name(path, value, key), (*readers, read), _comparison(part)
        elif all(below):
            yield from _other_parts(part, below, _name(path, value, key), (*readers, read))


def _comparison(part: Any) -> Callable[[Any, Any], Any]:
    """`==` does not compare arrays, or objects of a plain class, by their values."""
    with suppress(Exception):
        if (deepcopy(part) == part) is True:
            return eq
    freeze = StateKey()
    return lambda old, new: freeze(old) == freeze(new)


def _parts(value: Any) -> Mapping[Any, Any]:
    return {} if isinstance(value, Board) else parts(value) or {}


def _by_item(value: Any, key: Any) -> bool:
    return isinstance(value, Mapping) or isinstance(key, int)


def _name(path: str, value: Any, key: Any) -> str:
    return f"{path}[{key!r}]" if _by_item(value, key) else f"{path}.{key}".lstrip(".")
