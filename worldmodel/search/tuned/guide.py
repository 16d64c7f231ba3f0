"""Estimates how far packed states are from the goal, from nothing but the world model."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from math import prod

import numpy as np

from worldmodel.search.tuned import kernels
from worldmodel.search.tuned.space import WORD, Array, Pausable, Rows, Space
from worldmodel.search.tuned.subproblems import UNSEEN, Distances, solved

import os
P = dict(unmet=80, range=60, cell=4, excess=1.0, triples=1, ident=0)
P.update(eval(os.environ.get("GP", "{}")))

_OFF_THE_PLAN, _ON_THE_PLAN = 0, np.float32(2000)
_MOST_STATES_ALONE, _TOLERANCE = 1_000_000, 0.1


class Guide:
    """The `movers` are the variables that most actions change. Every sub-problem holds them."""

    def __init__(self, space: Space, samples: Rows, movers: Sequence[int]) -> None:
        start, self._spent = samples[0], 0
        self._space, self._start, self.movers = space, start, list(movers)
        self.others = np.array([word for word in range(len(start)) if word not in movers], int)
        self.samples = samples
        self._at_start = space.distance(start)
        # How the goal's distance changes if one variable, or one cell, has another value.
        self._changes: dict[tuple[int, int, int], dict[int, float]] = {}
        # By word and value: how far a variable is from where the goal wants it, in moves.
        self._shortfalls: dict[int, Array] = {}
        self._counts: dict[int, int] = {}
        self._least: dict[int, float] = {}
        self._cell_costs: dict[int, Array] = {}
        self._tables: dict[tuple[int, ...], Distances] = {}

    def learn(self, rows: Rows) -> None:
        """Keep some states that a search has met: one for each value of a word, and a few more."""
        rows = np.concatenate([self.samples, rows])
        firsts = [np.unique(rows[:, word], return_index=True)[1][:2000] for word in range(rows.shape[1])]
        self.samples = rows[np.unique(np.concatenate([*firsts, np.arange(0, len(rows), 1 + len(rows) // 4000)]))]

    def refine(self, allowance: float, most_states: float) -> Pausable[None]:
        """Solve the sub-problems that the samples call for, the smallest first.

        Those with one variable beside the movers are always solved. Those with two may have as
        many states as the `allowance`, over all calls.
        """
        yield from self._weigh()
        counts = self._counts
        for word in self._space.variables:
            counts[word] = max(counts.get(word, 0), len(np.unique(self.samples[:, word])))
        goals, thirds = list(self._shortfalls), [w for w in counts if counts[w] > 1 and w not in self.movers]

        def size(name: tuple[int, ...]) -> int:
            return prod(counts[word] for word in {*self.movers, *name})

        def solve(name: tuple[int, ...], limit: float, tolerance: float) -> Pausable[int]:
            table, words = self._tables.get(name), sorted({*self.movers, *name})
            if size(name) > (limit := min(limit, most_states)):
                return 0
            if table and np.mean(table(self.samples.T) == UNSEEN) <= tolerance:
                return 0
            lengths, shortfall = [counts[word] for word in words], partial(self._shortfall, name)
            table = yield from solved(self._space, words, lengths, 1.5 * limit, self.samples, shortfall)
            counts.update(zip(words, lengths, strict=True))
            self._tables |= {name: table} if table else {}
            return size(name) if table else 0

        for word in dict.fromkeys(goals + thirds * bool(goals and allowance)):
            yield from solve((word,), _MOST_STATES_ALONE, 0 if word in goals else 1)
        pairs = [(g, k) for g in goals for k in thirds if k not in goals or k > g or g in self.movers]
        for name in sorted(pairs, key=lambda name: (name in self._tables, size(name))):
            self._spent += yield from solve(name, allowance - self._spent, _TOLERANCE)

    def _shortfall(self, words: Sequence[int], rows: Rows) -> Array:
        return sum((self._shortfalls[w].take(rows[:, w]) for w in words if w in self._shortfalls), np.zeros(len(rows), np.int16))

    def __call__(self, rows: Rows) -> Array:
        columns, total = rows.T.astype(np.intp), np.zeros(len(rows), np.float32)
        for word, costs in self._cell_costs.items():
            total += costs.take(columns[word])
        alone = {}
        for word, shortfalls in self._shortfalls.items():
            alone[word] = shortfalls.take(columns[word])
            if (table := self._tables.get((word,))) is not None:
                moves = table(columns)
                alone[word] = np.where(moves == UNSEEN, alone[word], moves)
            total += alone[word]
        savings: dict[int, Array] = {}
        for name, table in self._tables.items():
            if len(name) > 1:
                moves = table(columns)
                excess = (moves - alone[name[0]] - alone.get(name[1], 0)) * (moves != UNSEEN)
                total += np.maximum(excess, 0) * np.float32(P["excess"])
                savings[name[0]] = np.minimum(savings.get(name[0], 0), excess)
        for saving in savings.values():
            total += saving
        return total

    def _weigh(self) -> Pausable[None]:
        for word in self._space.variables:
            is_piece = word in self._space.pieces
            # The goal does not care about a piece if it does not notice that the piece is gone.
            if is_piece and word not in self._shortfalls and not self._change(word, 0, WORD, 0):
                continue
            further = self._space.possible(word, self.samples) if is_piece else ()
            changes = yield from self._changes_of(word, 0, WORD, further)
            if not any(changes.values()):
                continue
            least, most = min(changes.values()), max(changes.values())
            if self._least.get(word) != least:
                self._tables = {k: table for k, table in self._tables.items() if word not in k}
                self._least[word] = least
                self._shortfalls[word] = np.full(WORD + 1, P["unmet"] + P["range"], np.int16)
                self._least[~word] = most - least or 1
            for value, change in changes.items():
                share = min((change - least) / self._least[~word], 1)
                self._shortfalls[word][value] = share and P["unmet"] + P["range"] * share
        costs: dict[int, Array] = {}
        largest = 0.0
        for word, shift, mask in self._space.cells:
            changes = yield from self._changes_of(word, shift, mask)
            if any(changes.values()):
                by_code = np.zeros(mask + 1, np.float32)
                by_code[list(changes)] = list(changes.values())
                costs[word] = costs.get(word, 0) + by_code[np.arange(WORD + 1) >> shift & mask]
                largest = max(largest, np.abs(by_code).max())
        self._cell_costs = {word: each * np.float32(P["cell"]) for word, each in costs.items()}

    def _changes_of(self, word: int, shift: int, mask: int, further: Iterable[int] = ()) -> Pausable[dict[int, float]]:
        changes = self._changes.setdefault((word, shift, mask), {})
        for value in chain(np.unique(self.samples[:, word] >> shift & mask).tolist(), further):
            if value not in changes:
                changes[value] = self._change(word, shift, mask, value)
                yield
        return changes

    def _change(self, word: int, shift: int, mask: int, value: int) -> float:
        row = self._start.copy()
        row[word] = int(row[word]) & ~(mask << shift) | value << shift
        return self._space.distance(row) - self._at_start


def along(path: Rows, words: Array, guide: Guide | None) -> Callable[[Rows], Array]:
    """Return an estimate that keeps a beam near a known plan, where it may find a shortcut."""
    # Of the states that differ only in the movers, the last one stands for all.
    lasts = np.flatnonzero(np.append((path[1:, words] != path[:-1, words]).any(axis=1), True))
    plan, left = np.ascontiguousarray(path[lasts][:, words].T), (len(path) - lasts).astype(np.int16)

    def estimate(rows: Rows) -> Array:
        kernels.along(plan, left, words, rows, out := np.empty(len(rows), np.float32))
        return guide(rows) - _ON_THE_PLAN * (out < _OFF_THE_PLAN) if guide else out

    return estimate
