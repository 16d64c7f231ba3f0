"""Estimates how far packed states are from the goal, from nothing but the world model."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

import numpy as np

from worldmodel.search.problem import Pausable
from worldmodel.search.tuned import kernels
from worldmodel.search.tuned.shortfalls import Shortfalls
from worldmodel.search.tuned.space import Array, Rows, Space
from worldmodel.search.tuned.subproblems import UNSEEN, Distances, solved

# The variables of a sub-problem, beside the movers. The goal cares about the first.
_Name = tuple[int, ...]
_MOST_STATES_ALONE, _MOST_TABLES, _SAMPLES = 1_000_000, 128, 2000
# A large sub-problem is solved again only when it lacks this share of the samples.
_TOLERANCE = 0.1


class Guide:
    """The `movers` are the variables that most actions change. The first sample is the start."""

    def __init__(self, space: Space, samples: Rows, movers: Sequence[int]) -> None:
        self._space, self.samples, self.movers = space, samples, movers
        self.others = np.array([w for w in range(samples.shape[1]) if w not in movers], np.int64)
        self._shortfalls = Shortfalls(space, samples[0])
        self._tables: dict[_Name, Distances] = {}
        # How many values each variable is known to take.
        self._counts, self._spent = dict.fromkeys(space.variables, 0), 0

    @property
    def goals(self) -> list[int]:
        return list(self._shortfalls.of_variables)

    def __call__(self, rows: Rows) -> Array:
        """Sum the goals' distances, what each third variable adds, and the most that one saves."""
        columns, total = rows.T.astype(np.intp), np.zeros(len(rows), np.float32)
        for word, costs in self._shortfalls.of_cells.items():
            total += costs.take(columns[word])
        alone, savings = dict[int, Array](), dict[int, Array]()
        for word, shortfalls in self._shortfalls.of_variables.items():
            alone[word] = shortfalls.take(columns[word])
            if table := self._tables.get((word,)):
                np.copyto(alone[word], moves := table(columns), where=moves != UNSEEN)
            total += alone[word]
        for (goal, *third), table in self._tables.items():
            if third:
                moves = table(columns)
                excess = (moves - alone[goal] - alone.get(third[0], 0)) * (moves != UNSEEN)
                total += np.maximum(excess, 0)
                savings[goal] = np.minimum(savings.get(goal, 0), excess)
        return sum(savings.values(), total)

    def learn(self, met: list[Rows]) -> None:
        """Keep some states that a beam has met: one for each value of a word, and a few more."""
        rows = np.concatenate([self.samples, *met])
        firsts = [np.unique(column, return_index=True)[1][:_SAMPLES] for column in rows.T]
        spread = np.arange(0, len(rows), 1 + len(rows) // _SAMPLES)
        self.samples = rows[np.unique(np.concatenate([*firsts, spread]))]

    def refine(self, allowance: float, most_states: float) -> Pausable[None]:
        """Solve the sub-problems that the samples call for, the smallest first.

        Those with two variables beside the movers may have `allowance` states, over all calls.
        """
        moved = yield from self._shortfalls.update(self.samples)
        self._tables = {name: each for name, each in self._tables.items() if moved.isdisjoint(name)}
        for word, count in self._counts.items():
            self._counts[word] = max(count, len(np.unique(self.samples[:, word])))
        goals = self.goals
        thirds = [w for w, count in self._counts.items() if count > 1 and w not in self.movers]
        for goal in goals:
            yield from self._solve((goal,), min(_MOST_STATES_ALONE, most_states), 0)
        pairs = [
            (g, k) for g in goals for k in thirds if k not in goals or k > g or g in self.movers
        ]
        for name in sorted(pairs, key=lambda name: (name in self._tables, self._size(name))):
            has_room = name in self._tables or len(self._tables) < _MOST_TABLES
            limit = min(allowance - self._spent, most_states) * has_room
            self._spent += yield from self._solve(name, limit, _TOLERANCE)

    def _size(self, name: _Name) -> int:
        return prod(self._counts[word] for word in {*self.movers, *name})

    def _solve(self, name: _Name, limit: float, tolerance: float) -> Pausable[int]:
        """Return how many states that took."""
        table, words = self._tables.get(name), sorted({*self.movers, *name})
        if self._size(name) > limit or (
            table and np.mean(table(self.samples.T) == UNSEEN) <= tolerance
        ):
            return 0
        counts, shortfall = [self._counts[w] for w in words], partial(self._shortfalls.sum, name)
        table = yield from solved(self._space, words, counts, 1.5 * limit, self.samples, shortfall)
        self._counts.update(zip(words, counts, strict=True))
        if table:
            self._tables[name] = table
        return self._size(name) if table else 0


def along(path: Rows, words: Array, guide: Guide | None) -> Callable[[Rows], Array]:
    """Return an estimate that keeps a plan's own states in a beam, so that shortcuts can rejoin it.

    The other states go by the `guide`, or else by how few of their `words` differ from the plan's.
    """
    # Of the states that differ only in the movers, the last one stands for all.
    lasts = np.flatnonzero(np.append((path[1:, words] != path[:-1, words]).any(axis=1), True))
    plan, left = np.ascontiguousarray(path[lasts][:, words].T), len(path) - lasts

    def estimate(rows: Rows) -> Array:
        kernels.along(plan, left, words, rows, near := np.empty(len(rows), np.float32))
        return np.where(near < 0, near, guide(rows)) if guide else near

    return estimate
