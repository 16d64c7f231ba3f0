"""Keeps track of the parts of the state that no action has changed so far."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import filterfalse, islice
from operator import attrgetter, is_, itemgetter
from typing import Any

from worldmodel.contract import State
from worldmodel.keys import StateKey
from worldmodel.parts import named_parts, parts

MOST_PARTS = 24


class Unchanged:
    def __init__(self, start: State) -> None:
        self._start, self._freeze = start, StateKey(start)
        self._parts = dict(islice(named_parts(start).items(), MOST_PARTS))

    @property
    def names(self) -> list[Any]:
        return list(self._parts)

    def keep_only(self, names: Iterable[Any]) -> None:
        self._parts = {name: self._parts[name] for name in names if name in self._parts}

    def look_at(self, states: Sequence[State]) -> None:
        self.keep_only([name for name in self._parts if self._stays(name, states)])

    def _stays(self, name: Any, states: Sequence[State]) -> bool:
        part = self._parts[name]
        try:
            # A part that stays is nearly always the same object, which costs little to see.
            others = filterfalse(partial(is_, part), map(self._getter(name), states))
            frozen = None
            for other in others:
                frozen = frozen or (self._freeze(part),)
                if (self._freeze(other),) != frozen:
                    return False
        except Exception:
            return False
        return True

    def _getter(self, name: Any) -> Callable[[State], Any]:
        if not parts(self._start):
            return lambda state: state
        by_item = isinstance(name, int) or isinstance(self._start, Mapping)
        return itemgetter(name) if by_item else attrgetter(name)
