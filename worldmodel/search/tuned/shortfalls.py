"""Splits the goal's distance among a state's variables and cells, by changing one at a time."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import isfinite

import numpy as np

from worldmodel.search.problem import Pausable
from worldmodel.search.tuned.space import WORD, Array, Rows, Space

# In moves: what it costs that a variable is not where the goal wants it, how much more at its
# farthest, and one unit of the goal's distance for a cell. The first has to exceed most real paths.
_UNMET, _FARTHEST, _CELL = 80, 60, 4
_FEW = 4


class Shortfalls:
    """Both tables go by a word and then by its value, and hold only words that the goal needs."""

    def __init__(self, space: Space, start: Rows) -> None:
        self._space, self._start, self._at_start = space, start, space.distance(start)
        self.of_variables: dict[int, Array] = {}
        self.of_cells: dict[int, Array] = {}
        self._changes: dict[tuple[int, int], dict[int, float]] = {}
        self._least, self._farthest = dict[int, float](), dict[int, float]()

    def sum(self, words: Sequence[int], rows: Rows) -> Array:
        wanted = (self.of_variables[w].take(rows[:, w]) for w in words if w in self.of_variables)
        return sum(wanted, np.zeros(len(rows), np.int16))

    def update(self, samples: Rows) -> Pausable[set[int]]:
        """Weigh the samples' values. Return the variables that have a new best value."""
        space, moved = self._space, set[int]()
        for word in space.variables:
            further = space.possible(word, samples) if word in space.pieces else ()
            changes = yield from self._changes_of(word, 0, WORD, samples, further)
            least = min(changes.values())
            # The goal does not care about a variable that is as good nearly anywhere.
            if len(best := [v for v in changes if changes[v] == least]) > len(changes) * 0.9:
                continue
            if word not in self._least or least < self._least[word]:
                self._least[word] = least
                moved.add(word)
            away = {value: change - least for value, change in changes.items()}
            if word in space.pieces and len(best) <= _FEW:
                # A goal that only counts cells says nothing about a piece that is far from them.
                away = {v: min(space.apart(v, b) for b in best) or away[v] for v in away}
            if word in moved:
                self._farthest[word] = max(away.values())
            shares = np.minimum(np.array([*away.values()]) / self._farthest[word], 1)
            self.of_variables[word] = np.full(WORD + 1, _UNMET + _FARTHEST, np.int16)
            self.of_variables[word][[*away]] = (_UNMET + _FARTHEST * shares) * (shares > 0)
        self.of_cells = {}
        for word, shift, mask in space.cells:
            changes = yield from self._changes_of(word, shift, mask, samples, ())
            if any(changes.values()):
                costs = np.zeros(mask + 1, np.float32)
                costs[list(changes)] = [_CELL * change for change in changes.values()]
                self.of_cells[word] = (
                    self.of_cells.get(word, 0) + costs[np.arange(WORD + 1) >> shift & mask]
                )
        return moved

    def _changes_of(
        self, word: int, shift: int, mask: int, samples: Rows, further: Iterable[int]
    ) -> Pausable[dict[int, float]]:
        changes = self._changes.setdefault((word, shift), {})
        for value in chain(np.unique(samples[:, word] >> shift & mask).tolist(), further):
            if value not in changes:
                changes[value] = self._change(word, shift, mask, value)
                yield
        return {value: change for value, change in changes.items() if isfinite(change)}

    def _change(self, word: int, shift: int, mask: int, value: int) -> float:
        row = self._start.copy()
        row[word] = int(row[word]) & ~(mask << shift) | value << shift
        return self._space.distance(row) - self._at_start
