"""Runs breadth-first search and the guided searches in slices, and keeps what they have shown."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from events.actions import Action
from worldmodel.faults import Errors
from worldmodel.search.best import Best
from worldmodel.search.breadth_first import BreadthFirst
from worldmodel.search.guided import MOST_GROUPS, Guidance, Guided, Outcome
from worldmodel.search.problem import Budget, memory_used
from worldmodel.search.workers import Cores, SearchFork


class Portfolio:
    """`verify` simulates a plan again, and returns it in the form that the game will get."""

    def __init__(
        self,
        guidance: Guidance,
        method: str,
        verify: Callable[[list[Action]], list[Action]],
    ) -> None:
        self.guidance, self._method, self._verify = guidance, method, verify
        self.cores = Cores()
        self.best, self.errors = Best(), Errors()
        self.breadth_first = BreadthFirst(guidance.problem, self.errors)
        self.local: Guided | None = None
        self._workers: list[SearchFork] = []
        self.guided_active, self.leading = method != "bfs", True
        self.guided_edges = self.guided_states = self.deepest = self.skipped_clicks = 0
        self.most_processes, self._guided_unknown_edges = 1, 0
        # What would have to hold for the best plan to be the shortest, where that is not proved.
        self.assumption = ""

    @property
    def edges(self) -> int:
        return self.breadth_first.edges + self.guided_edges

    @property
    def unknown_edges(self) -> int:
        return self.breadth_first.unknown_edges + self._guided_unknown_edges

    @property
    def decided(self) -> bool:
        """Whether breadth-first search has ruled out every plan shorter than the best."""
        return self.breadth_first.exhausted or self.breadth_first.depth + 1 >= self.best.length

    @property
    def guided_frontier(self) -> int:
        return self.local.graph.children.count(None) if self.local else 0

    @property
    def memory(self) -> int:
        """The memory of this process and its workers together."""
        workers = sum(worker.growth for worker in self._workers)
        return memory_used() + workers + self.breadth_first.worker_memory

    def run_breadth_first(self, budget: Budget) -> None:
        search = self.breadth_first
        search.run(self._for_this_process(budget), self.cores, self.best.length)
        self.most_processes = max(self.most_processes, search.workers)
        if search.goal is not None:
            self._take(Best(search.tree.plan(search.goal), "bfs"))

    def run_guided(self, budget: Budget, lead_alone: bool = False, forks: bool = True) -> None:
        """With `lead_alone`, this process runs only the leading search."""
        self.local = self.local or Guided(self.guidance, self._method)
        if forks and not self._workers and self.cores.count > 1 and self._method == "auto":
            self._fork(self.local)
        budget = self._for_this_process(budget)
        room = (budget.memory - memory_used()) / (1 + len(self._workers))
        for worker in self._workers:
            worker.send(budget, room, (self.best, False))
        own_budget = replace(budget, memory=inf if room == inf else memory_used() + room)
        outcomes = [self.local.run(own_budget, (self.best, lead_alone))]
        self.leading = outcomes[0].leading
        self._count(outcomes[0])
        for worker in self._workers:
            outcomes.append(worker.receive())
            self._count(outcomes[-1])
        self.guided_active = any(outcome.active for outcome in outcomes)

    def close_guided(self) -> None:
        self.local, self.guided_active, self.leading = None, False, False
        while self._workers:
            self._workers.pop().close()

    def close(self) -> None:
        """End the workers. The states of this process go when the portfolio does."""
        while self._workers:
            self._workers.pop().close()
        self.breadth_first.close_workers()

    def _fork(self, local: Guided) -> None:
        count = min(self.cores.count, MOST_GROUPS)
        local.become_one_of(count)
        self.most_processes = max(self.most_processes, count)
        for number in range(1, count):
            group = Guided(self.guidance, number=number)
            group.become_one_of(count)
            self._workers.append(SearchFork(group.run, self.cores))

    def _for_this_process(self, budget: Budget) -> Budget:
        return replace(budget, memory=budget.memory - (self.memory - memory_used()))

    def _count(self, outcome: Outcome) -> None:
        self.guided_edges += outcome.edges
        self._guided_unknown_edges += outcome.unknown_edges
        self.guided_states += outcome.states
        self.skipped_clicks += outcome.skipped_clicks
        self.deepest = max(self.deepest, outcome.deepest)
        for report in outcome.errors:
            self.errors.add(report)
        self._take(outcome.best)
        if outcome.assumption and outcome.best.length == self.best.length:
            self.assumption = outcome.assumption

    def _take(self, found: Best) -> None:
        if found.plan is not None and found.length < self.best.length:
            self.best.take(replace(found, plan=self._verify(found.plan)))
            self.assumption = ""
