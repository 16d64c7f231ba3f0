"""Breadth-first search. Ties break by action order, however many workers share the work."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic
from typing import Any

from worldmodel.contract import State
from worldmodel.digests import NoDigest
from worldmodel.faults import Errors
from worldmodel.search.changes import Unchanged
from worldmodel.search.layer import NO_GOAL, Layer, handed_over
from worldmodel.search.parallel import LayerReport, SharedLayers
from worldmodel.search.problem import Budget, Problem, Tree
from worldmodel.search.workers import Cores

# Until a search has taken this many edges or seconds, forking costs more than it gains.
_FORK_AFTER_EDGES, _FORK_AFTER_SECONDS, _FORK_FRONTIER = 20_000, 1.0, 128


@dataclass
class _Restart:
    """Where the workers took over, in case they meet a key that has no digest."""

    states: list[State] = field(default_factory=list)
    links: int = 0
    depth: int = 0


class BreadthFirst:
    def __init__(self, problem: Problem, errors: Errors) -> None:
        self._problem, self._errors = problem, errors
        self._cores, self._keys_have_digests = Cores(), True
        self.tree, self._unchanged = Tree(problem), Unchanged(problem.start)
        self.goal: int | None = None
        self.edges, self.seconds, self.workers = 0, 0.0, 1
        # The fewest actions that end in a step whose outcome is unknown. It may be a win.
        self.unknown_edges, self.first_unknown = 0, inf
        # The number of states at each depth. The last of these layers is being expanded.
        self._sizes = [1]
        self._seen: set[Hashable] = {problem.key(problem.start)}
        self._layer: Layer | None = self._layer_of([problem.start])
        self._shared: SharedLayers | None = None
        self._progress, self._restart = LayerReport(), _Restart()
        self.exhausted = False

    @property
    def active(self) -> bool:
        return self._layer is not None and self.goal is None and not self.exhausted

    @property
    def depth(self) -> int:
        """No plan through known steps has this many actions or fewer."""
        return len(self._sizes) - 1

    @property
    def states(self) -> int:
        return len(self.tree.links) + self._progress.found

    @property
    def frontier(self) -> int:
        waiting = self._sizes[-1] - self._progress.expanded + self._progress.found
        return 0 if self.exhausted else waiting

    @property
    def worker_memory(self) -> int:
        return self._shared.memory if self._shared else 0

    def run(self, budget: Budget, cores: Cores, shorter_than: float) -> None:
        """Go on until the budget is spent, or it is known whether a short enough plan exists."""
        began, before, self._cores = monotonic(), self.edges, cores
        while self.active and self.depth + 1 < shorter_than:
            left = replace(budget, edges=budget.edges - (self.edges - before))
            self._progress = progress = self._advance(left)
            self.edges += progress.edges
            if progress.unknown_edges:
                self.unknown_edges += progress.unknown_edges
                self.first_unknown = min(self.first_unknown, self.depth + 1)
            for report in progress.errors:
                self._errors.add(report)
            if not progress.done:
                break
            self.goal = progress.goal
            if self.goal is None:
                self._next_layer(progress.found, self.seconds + monotonic() - began)
        self.seconds += monotonic() - began

    def edges_to_rule_out(self, length: int) -> float:
        """Estimate how many more edges it takes to rule out every plan shorter than `length`."""
        sizes, expanded = self._sizes, sum(self._sizes[:-1]) + self._progress.expanded
        back = min(4, self.depth)
        growth = (sizes[-1] / sizes[-1 - back]) ** (1 / back) if back else 4.0
        size, states = float(sizes[-1]), float(sizes[-1] - self._progress.expanded)
        for _ in range(min(length - self.depth - 2, 200)):
            # Layers grow more slowly as more of their states turn out to be repeats.
            growth **= 0.93
            size *= growth
            states += size
        return states * max(self.edges, 1) / max(expanded, 1)

    def unchanged_parts(self) -> list[Any]:
        """Name the parts that are in every state so far as they were at the start."""
        if self._layer and not self._shared:
            self._unchanged.look_at(self._layer.found)
        return self._unchanged.names

    def close_workers(self) -> None:
        if self._shared:
            self._shared.close()

    def close(self) -> None:
        """Free the states and the workers. The tree and the counts stay."""
        self.close_workers()
        self._layer, self._shared, self._seen, self._restart = None, None, set(), _Restart()

    def _advance(self, budget: Budget) -> LayerReport:
        if self._shared:
            try:
                return self._shared.advance(budget)
            except NoDigest:
                self._go_on_alone()
        assert self._layer
        self._layer.run(budget)
        return LayerReport.of(self._layer)

    def _next_layer(self, size: int, seconds: float) -> None:
        assert self._layer
        self._progress, self.exhausted = LayerReport(), size == 0
        self._sizes += [size] if size else []
        if self._shared:
            return
        states = self._layer.found
        self.tree.links += self._layer.links
        self._unchanged.look_at(states)
        long = self.edges >= _FORK_AFTER_EDGES or seconds >= _FORK_AFTER_SECONDS
        if self._cores.count > 1 and self._keys_have_digests and long and size >= _FORK_FRONTIER:
            self._share(states)
        else:
            self._layer = self._layer_of(states)

    def _share(self, states: list[State]) -> None:
        self._restart = _Restart(states, len(self.tree.links), self.depth)
        try:
            self._shared = SharedLayers(
                self._problem, self.tree, states, self._seen, self._unchanged, self._cores
            )
            self.workers = self._cores.count
        except NoDigest:
            self._go_on_alone()

    def _go_on_alone(self) -> None:
        self.close_workers()
        self._shared, self._keys_have_digests, self.workers = None, False, 1
        del self.tree.links[self._restart.links :], self._sizes[self._restart.depth + 1 :]
        self._layer = self._layer_of(self._restart.states)

    def _layer_of(self, states: list[State]) -> Layer:
        numbered = handed_over(len(self.tree.links) - len(states), states)
        return Layer(self._problem, numbered, self._seen, [NO_GOAL])
