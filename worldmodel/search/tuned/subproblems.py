"""Exact distances in a world that holds only two or three of a state's variables."""

from collections import deque
from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from worldmodel.search.problem import Pausable
from worldmodel.search.tuned import kernels
from worldmodel.search.tuned.space import CHUNK_EDGES, WORD, Array, Rows, Space

UNSEEN, _FARTHEST = 255, 250
_MOST_PLACES = 1 << 27


class Distances:
    """A table with an axis for each of the `words`. Its first place is for all unmet values."""

    def __init__(self, words: Sequence[int], axes: Array, table: Array) -> None:
        self.words, self._table = words, np.ascontiguousarray(table).ravel()
        strides = np.ascontiguousarray(table).strides
        self._offsets = [
            axis * np.int32(stride) for axis, stride in zip(axes, strides, strict=True)
        ]

    def __call__(self, columns: Array) -> Array:
        """`columns` has a row for each word of the states."""
        places = self._offsets[0].take(columns[self.words[0]])
        for offsets, word in zip(self._offsets[1:], self.words[1:], strict=True):
            places += offsets.take(columns[word])
        found: Array = self._table.take(places)
        return found


def solved(
    space: Space,
    words: list[int],
    counts: list[int],
    most_states: float,
    seeds: Rows,
    shortfall: Callable[[Rows], Array],
) -> Pausable[Distances | None]:
    """Explore from the `seeds`, without the other pieces. Return None if that is too much.

    `counts` guesses how many values each word takes, and is corrected. A piece that is left out may
    be needed as a tool, so no state is a dead end: its distance is the least sum of the moves to
    some state and the `shortfall` there.
    """
    blank = seeds[0].copy()
    blank[list(space.pieces)] = 0
    sizes = np.array([(1, count + count // 2 + 64) for count in counts])
    chunk, chosen = max(CHUNK_EDGES // space.actions, 1), np.array(words)
    fresh = np.tile(blank, (max(chunk * space.actions, len(seeds)) + 1, 1))
    while prod(sizes[:, 1].tolist()) <= _MOST_PLACES:
        axes, sizes[:, 0] = np.zeros((len(words), WORD + 1), np.int32), 1
        met = np.zeros(prod(sizes[:, 1].tolist()), np.uint8)
        waiting, states, leads = deque[Rows](), list[Array](), list[Array]()
        finals, after = list[Array](), seeds

        def visit(rows: Rows, into: list[Array]) -> int:
            into.append(np.empty(len(rows), np.int32))
            return kernels.visit(rows, chosen, axes, sizes, met, into[-1], fresh)  # noqa: B023

        while (count := visit(after, leads)) >= 0:
            counts[:] = np.maximum(counts, sizes[:, 0] - 1).tolist()
            if prod(counts) > most_states:
                return None
            if waiting and len(waiting[-1]) < chunk:
                waiting.append(np.concatenate([waiting.pop(), fresh[:count]]))
            elif count:
                waiting.append(fresh[:count].copy())
            if not waiting:
                places, successors = np.concatenate(states), np.concatenate(leads[1:])
                states.clear()
                leads.clear()
                met.fill(UNSEEN)
                met[places] = np.minimum(np.concatenate(finals), _FARTHEST)
                while kernels.relax(met, places, successors.reshape(len(places), -1)):
                    yield
                return Distances(words, axes, met.reshape(sizes[:, 1])[*map(slice, sizes[:, 0])])
            if len(rows := waiting.popleft()) > chunk:
                waiting.appendleft(rows[chunk:])
            visit(rows := rows[:chunk], states)
            finals.append(shortfall(rows))
            after, _ = yield from space.step(rows)
            yield
        sizes[sizes[:, 0] > sizes[:, 1], 1] *= 2
    return None
