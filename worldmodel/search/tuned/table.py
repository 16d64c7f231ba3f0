"""A table of local transitions, which calls the world model only for a case that it has not met.

The world model is run on a stand-in for a state. Any state that gives the same answers to the same
reads must get the same edits, so the reads and the edits become one path of a decision tree.
"""

from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np

from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.search.distances import gap
from worldmodel.search.problem import Pausable, Problem
from worldmodel.search.tuned import kernels
from worldmodel.search.tuned.reads import EDIT, END, instruction, shifted
from worldmodel.search.tuned.sampling import Variables
from worldmodel.search.tuned.space import (
    FAILED,
    MISSING,
    MOVED,
    NOT_KNOWN,
    STAYED,
    Array,
    Rows,
    Unfit,
    Untunable,
    ending_of,
)
from worldmodel.search.tuned.variables import READS_ALL

# The questions are the places of the actions, and this one for whether a state is an ending.
_ENDING = -2
_BATCH = 512
# A new case costs as much as several plain steps, so a table that keeps missing is given up.
_FREE_CASES, _EDGES_PER_CASE = 40_000, 8


class Table:
    """`actions` is the most that any state is known to offer."""

    def __init__(
        self, problem: Problem, split: Variables, actions: int, distance: Callable[[State], float]
    ) -> None:
        self._problem, self._split, self._distance = problem, split, distance
        self.actions, self.pack, self.cases, self.edges = actions, split.pack, 0, 0
        self.variables, self.pieces, self.cells = split.variables, split.pieces, split.cells
        self._tree, self._nodes = np.full((1024, 2), -1, np.int64), 1
        self._forks = np.zeros((1024, 2), np.int64)

    def step(self, rows: Rows) -> Pausable[tuple[Rows, Array]]:
        out = np.empty((len(rows) * self.actions, rows.shape[1]), np.uint16)
        self.edges += len(out)
        return out, (yield from self._answer(rows, 0, self.actions, out))

    def judge(self, rows: Rows) -> Pausable[Array]:
        return self._answer(rows, _ENDING, 1, rows[:0])

    def possible(self, word: int, samples: Rows) -> Iterable[int]:
        reads = self._split.reads
        met = [reads.sets[number] for number in np.unique(samples[:, self.pieces])]
        return map(reads.number, shifted(reads.sets[samples[0, word]], met))

    def apart(self, value: int, other: int) -> float:
        sets = self._split.reads.sets
        return gap(min(sets[value], default=0), min(sets[other], default=0))

    def distance(self, row: Rows) -> float:
        return self._distance(self.unpack(row))

    def unpack(self, row: Rows) -> State:
        return self._split.unpack(row.tolist())

    def _answer(self, rows: Rows, first: int, questions: int, out: Rows) -> Pausable[Array]:
        edges = np.arange(len(rows) * questions)
        outcomes, gaps = np.empty(len(edges), np.uint8), np.empty((len(edges), 3), np.int64)

        def walk(edges: Array) -> None:
            table = self._tree, self._forks, self._split.reads.masks, len(self.pieces)
            kernels.walk(*table, rows, edges, first, questions, out, outcomes, gaps)

        walk(edges)
        while len(edges := edges[outcomes[edges] == MISSING]):
            chosen = edges[np.unique(gaps[edges, 0], return_index=True)[1][:_BATCH]]
            nodes, forks = list[int](), list[tuple[int, int]]()
            for row, question, (key, depth, check) in zip(
                rows[chosen // questions].tolist(),
                (chosen % questions + first).tolist(),
                gaps[chosen].tolist(),
                strict=True,
            ):
                forks.append((key, self._nodes + len(nodes)))
                nodes += self._trace(row, question, depth, check)
                yield
            self._add(nodes, forks)
            if self.cases > _FREE_CASES + self.edges // _EDGES_PER_CASE:
                raise Untunable(READS_ALL)
            walk(chosen)
            walk(edges)
        return outcomes

    def _trace(self, row: list[int], question: int, depth: int, check: int) -> list[int]:
        """Return the rest of a path whose first `depth` reads are in the tree."""
        reads = self._split.reads
        reads.clear()
        try:
            outcome, after = self._ask(row, question, True)
        except Unfit:
            outcome, after = FAILED, row
        except Exception:
            # The stand-in may be to blame, so the real state is tried, and counts as read whole.
            reads.read_all(range(len(row)))
            try:
                outcome, after = self._ask(row, question, False)
            except MemoryError:
                raise
            except Exception:
                outcome, after = FAILED, row
        path = list(reads.made)
        # A cache in the world model can make it read otherwise than it did the last time.
        if sum((read & 0xFFFFFFF) ** 2 for read in path[:depth]) % 2**64 == check % 2**64:
            del path[:depth]
        if after is not row:
            path += [
                instruction(EDIT, after[n] - old, n) for n, old in enumerate(row) if after[n] != old
            ]
        path.append(instruction(END, outcome))
        return path

    def _ask(self, row: list[int], question: int, traced: bool) -> tuple[int, list[int]]:
        problem, state = self._problem, self._split.unpack(row, traced)
        if question == _ENDING:
            return ending_of(problem, state), row
        offered = tuple(islice(problem.actions(state), self.actions + 1))
        if len(offered) > self.actions:
            raise Unfit
        if question >= len(offered) or (after := problem.step(state, offered[question])) is state:
            return STAYED, row
        if isinstance(after, Unknown):
            return NOT_KNOWN, row
        packed = self._split.pack(after, row if traced else None)
        return STAYED if packed == row else MOVED, packed

    def _add(self, nodes: list[int], forks: list[tuple[int, int]]) -> None:
        self.cases += len(forks)
        while self._nodes + len(nodes) > len(self._tree):
            self._tree = np.concatenate([self._tree, np.full_like(self._tree, -1)])
        self._tree[self._nodes : self._nodes + len(nodes), 0] = nodes
        self._nodes += len(nodes)
        if self.cases > len(self._forks) // 2:
            old, self._forks = self._forks, np.zeros((2 * len(self._forks), 2), np.int64)
            kernels.add_forks(self._forks, old[old[:, 0] != 0])
        kernels.add_forks(self._forks, np.array(forks, np.int64))
