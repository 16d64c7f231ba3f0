"""Keeps track of the parts of the state that no action has changed so far."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import filterfalse
from operator import is_
from typing import Any

from worldmodel.board import Board
from worldmodel.contract import State
from worldmodel.keys import StateKey
from worldmodel.parts import LETTER, part_readers


class Unchanged:
    def __init__(self, start: State) -> None:
        self._start, self._freeze = start, StateKey(start)
        self._readers = part_readers(start)
        self._cell_changes: set[Any] = set()

    @property
    def names(self) -> list[Any]:
        return list(self._readers)

    def keep_only(self, names: Iterable[Any]) -> None:
        self._readers = {name: self._readers[name] for name in names if name in self._readers}

    def look_at(self, states: Sequence[State]) -> None:
        letters = [name for name in self._readers if str(name).startswith(LETTER)]
        # Reading a letter takes a pass over the board, so only the boards with news are read.
        boards = list(filter(self._shows_new_change, states)) if letters else []
        self.keep_only(
            [
                name
                for name in self.names
                if self._stays(name, boards if name in letters else states)
            ]
        )

    def _stays(self, name: Any, states: Sequence[State]) -> bool:
        read = self._readers[name]
        try:
            part = read(self._start)
            frozen = self._freeze(part)
            # A part that stays is nearly always the same object, which costs little to see.
            others = filterfalse(partial(is_, part), map(read, states))
            return all(self._freeze(other) == frozen for other in others)
        except Exception:
            return False

    def _shows_new_change(self, state: State) -> bool:
        if not isinstance(state, Board) or not isinstance(self._start, Board):
            return True
        known = len(self._cell_changes)
        restored = self._start.changes.keys() - state.changes.keys()
        self._cell_changes.update(state.changes.items(), restored)
        return len(self._cell_changes) > known
