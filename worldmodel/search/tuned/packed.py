"""Compiles the short form that a world model may give as `packed`: its rules over integers."""

from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

import numba
import numpy as np

from worldmodel.contract import State, as_action
from worldmodel.search.problem import Pausable, Problem
from worldmodel.search.tuned.space import (
    MOST_GUESSES,
    MOVED,
    OPEN,
    STAYED,
    WON,
    WORD,
    Array,
    Rows,
    Untunable,
)


class PackedAction(NamedTuple):
    id: int
    x: int
    y: int


class Packed:
    """The actions are those of the start. One with no position has -1 for x and y."""

    def __init__(self, problem: Problem) -> None:
        assert problem.short_form
        self._pack, step, distance = problem.short_form(problem.start)
        step, distance = (numba.njit(each, boundscheck=True) for each in (step, distance))
        offered = [as_action(action, problem.world) for action in problem.actions(problem.start)]
        table = np.array([[-1 if n is None else n for n in action] for action in offered])
        self.actions, self.edges, self.cells = len(offered), 0, list[tuple[int, int, int]]()
        self.variables = self.pieces = range(len(self.pack(problem.start)))

        def steps(rows: Rows, out: Rows, outcomes: Array, values: Array) -> None:
            for edge in range(len(out)):
                row, k = divmod(edge, len(table))
                for word in range(len(values)):
                    values[word] = rows[row, word]
                step(values, PackedAction(table[k, 0], table[k, 1], table[k, 2]))
                outcomes[edge] = STAYED
                for word in range(len(values)):
                    out[edge, word] = values[word]
                    if values[word] != rows[row, word]:
                        outcomes[edge] = MOVED

        def distances(rows: Rows, out: Array, values: Array) -> None:
            for row in range(len(rows)):
                for word in range(len(values)):
                    values[word] = rows[row, word]
                out[row] = distance(values)

        self._steps: Any = numba.njit(steps)
        self._distances: Any = numba.njit(distances)
        self._values = np.empty(len(self.pieces), np.int64)

    def pack(self, state: State) -> list[int]:
        row = [int(value) for value in self._pack(state)]
        if not row or not 0 <= min(row) <= max(row) <= WORD:
            raise Untunable(f"pack gave {row[:20]}, and must give integers from 1 to {WORD}")
        return row

    def unpack(self, row: Rows) -> State:
        raise NotImplementedError

    def step(self, rows: Rows) -> Pausable[tuple[Rows, Array]]:
        out = np.empty((len(rows) * self.actions, rows.shape[1]), np.uint16)
        self._steps(rows, out, outcomes := np.empty(len(out), np.uint8), self._values)
        self.edges += len(out)
        yield
        return out, outcomes

    def judge(self, rows: Rows) -> Pausable[Array]:
        self._distances(rows, distances := np.empty(len(rows)), self._values)
        yield
        return np.where(distances == 0, WON, OPEN)

    def possible(self, word: int, samples: Rows) -> Iterable[int]:
        return range(1, min(2 * int(samples.max()), MOST_GUESSES))

    def apart(self, value: int, other: int) -> float:
        return 0

    def distance(self, row: Rows) -> float:
        distances = np.full(1, inf)
        # The row may hold a guess, for which the world model's arrays have no room.
        with suppress(IndexError):
            self._distances(row[None].copy(), distances, self._values)
        return float(distances[0])
