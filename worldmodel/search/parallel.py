"""Breadth-first search on forked workers, a layer at a time.

States never cross between processes. A worker sends the digest and the link of each state that it
found, and the coordinator keeps those that one core would have kept, in the same order. To even the
load, a state is handed over by its number, and its new owner rebuilds it from its links.
"""

import mmap
from array import array
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.contract import State
from worldmodel.digests import key_digest
from worldmodel.faults import Json
from worldmodel.search.changes import Unchanged
from worldmodel.search.layer import NO_GOAL, Layer
from worldmodel.search.problem import Budget, Problem, Tree
from worldmodel.search.workers import Cores, SearchFork, ask_all

Numbers = NDArray[np.int64]
# The links of a new layer; the numbers of a worker's states in it; and their places in its list.
Assignment = tuple[bytes, list[int], list[int]]
_REBUILD = -1
_TOLERATED_IMBALANCE = 1.08
_REMEMBERED_KEYS = 100_000


@dataclass
class LayerReport:
    """How far a layer has come. The edges and `errors` count the latest run only."""

    done: bool = False
    goal: int | None = None
    expanded: int = 0
    found: int = 0
    edges: int = 0
    errors: list[Json] = field(default_factory=list)
    unknown_edges: int = 0

    @classmethod
    def of(cls, layer: Layer) -> "LayerReport":
        counts = layer.expanded, len(layer.links), layer.edges
        return cls(layer.done, layer.goal, *counts, layer.errors.reports(), layer.unknown_edges)


class SharedLayers:
    """The coordinator's side. It raises NoDigest where the workers cannot compare their keys."""

    def __init__(
        self,
        problem: Problem,
        tree: Tree,
        states: list[State],
        seen: set[Hashable],
        unchanged: Unchanged,
        cores: Cores,
    ) -> None:
        self._tree, self._unchanged = tree, unchanged
        self._seen = np.sort(np.fromiter(map(key_digest, seen), np.int64, len(seen)))
        share = _Share(problem, tree, states, seen, unchanged)
        self._workers = [SearchFork(share.advance, cores) for _ in range(cores.count)]
        places = np.arange(len(states))
        self._assignments = self._assign(b"", places * cores.count // len(states), places)
        self._results: dict[int, tuple[Numbers, Numbers]] = {}

    @property
    def memory(self) -> int:
        return sum(worker.growth for worker in self._workers)

    def advance(self, budget: Budget) -> LayerReport:
        """Go on with the layer. If that completes it, add its new states to the tree."""
        assignments, self._assignments = self._assignments, [None] * len(self._workers)
        total = LayerReport(done=True)
        for number, reply in enumerate(ask_all(self._workers, budget, assignments)):
            progress, unchanged, result = reply
            self._unchanged.keep_only(unchanged)
            total.done &= progress.done
            total.expanded += progress.expanded
            total.found += progress.found
            total.edges += progress.edges
            total.unknown_edges += progress.unknown_edges
            total.errors += progress.errors
            if progress.goal is not None:
                total.goal = min(progress.goal, NO_GOAL if total.goal is None else total.goal)
            if result:
                links, digests = (np.frombuffer(part, np.int64) for part in result)
                self._results[number] = links, digests
        if total.done and total.goal is None:
            total.found = self._merge()
        return total

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()

    def _merge(self) -> int:
        count = len(self._workers)
        found, digests = zip(*map(self._results.pop, range(count)), strict=True)
        links = np.concatenate(found)
        kept, self._seen = _first_sightings(links, np.concatenate(digests), self._seen)
        owners = np.repeat(np.arange(count), [len(part) for part in found])[kept]
        places = np.concatenate([np.arange(len(part)) for part in found])[kept]
        self._tree.links.frombytes(new_links := links[kept].tobytes())
        _balance(owners, places, count)
        self._assignments = self._assign(new_links, owners, places)
        return len(kept)

    def _assign(self, links: bytes, owners: Any, places: Any) -> list[Assignment | None]:
        first = len(self._tree.links) - len(owners)
        each = (np.flatnonzero(owners == number) for number in range(len(self._workers)))
        return [(links, (first + own).tolist(), places[own].tolist()) for own in each]


def _first_sightings(links: Numbers, digests: Numbers, seen: Numbers) -> tuple[Any, Numbers]:
    """Return the positions of the new candidates in link order, and `seen` with them added."""
    order = np.argsort(links, kind="stable")
    distinct, first = np.unique(digests[order], return_index=True)
    slots = np.searchsorted(seen, distinct)
    new = seen[np.minimum(slots, len(seen) - 1)] != distinct
    return order[np.sort(first[new])], np.insert(seen, slots[new], distinct[new])


def _balance(owners: Any, places: Any, workers: int) -> None:
    """Even the load. Earlier states win every tie, so the first worker would collect them all."""
    for _ in range(workers - 1):
        loads = np.bincount(owners, minlength=workers)
        heavy, light, mean = loads.argmax(), loads.argmin(), len(owners) / workers
        if loads[heavy] <= mean * _TOLERATED_IMBALANCE + 16:
            return
        count = max(int(min(loads[heavy] - mean, mean - loads[light])), 1)
        # Neighbours in order share most ancestors, which makes them cheap to rebuild.
        own = np.flatnonzero(owners == heavy)
        moved = own[-count:] if light > heavy else own[:count]
        owners[moved], places[moved] = light, _REBUILD


class _Share:
    """A worker's side."""

    def __init__(
        self,
        problem: Problem,
        tree: Tree,
        states: list[State],
        recent: set[Hashable],
        unchanged: Unchanged,
    ) -> None:
        self._problem, self._tree, self._unchanged = problem, tree, unchanged
        self._found, self._recent = states, recent
        self._layer: Layer | None = None
        # All workers see the first goal so far, and skip the states that come after its parent.
        self._goal = memoryview(mmap.mmap(-1, 8)).cast("q")
        self._goal[0] = NO_GOAL

    def advance(
        self, budget: Budget, assignment: Assignment | None
    ) -> tuple[LayerReport, Any, Any]:
        if assignment:
            self._begin(*assignment)
        layer, result = self._layer, None
        assert layer
        was_done, looked_at = layer.done, len(layer.found)
        layer.run(budget)
        self._unchanged.look_at(layer.found[looked_at:])
        if layer.done and not was_done and self._goal[0] == NO_GOAL:
            result = layer.links.tobytes(), array("q", map(key_digest, layer.keys)).tobytes()
            layer.keys.clear()
        return LayerReport.of(layer), self._unchanged.names, result

    def _begin(self, links: bytes, indexes: list[int], places: list[int]) -> None:
        self._tree.links.frombytes(links)
        # Recent keys catch most repeats without a digest, and the coordinator catches the rest.
        if len(self._recent) > max(_REMEMBERED_KEYS, 5 * len(indexes)):
            self._recent.clear()
        own = [self._found[place] for place in reversed(places) if place != _REBUILD]
        self._found.clear()

        def states() -> Iterator[tuple[int, State]]:
            built = {0: self._problem.start}
            for index, place in zip(indexes, places, strict=True):
                yield index, self._tree.rebuild(index, built) if place == _REBUILD else own.pop()

        self._layer = Layer(self._problem, states(), self._recent, self._goal)
        self._found = self._layer.found
