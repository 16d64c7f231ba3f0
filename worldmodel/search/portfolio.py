"""Runs breadth-first, guided and tuned searches in slices, and keeps what they have shown."""

from collections.abc import Callable
from dataclasses import replace

from events.actions import Action
from worldmodel.faults import Errors
from worldmodel.search.best import Best, Outcome
from worldmodel.search.breadth_first import BreadthFirst
from worldmodel.search.guided import MOST_GROUPS, Guidance, Guided
from worldmodel.search.problem import Budget, memory_used
from worldmodel.search.tuned.group import Tuned
from worldmodel.search.workers import Cores, Team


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
        self.tuned: Tuned | None = None
        self._teams: dict[str, Team] = {}
        self.tuning, self.edges_at_best = method == "auto", 0
        # The outcome in which a tuned search has proved the most.
        self._proof = Outcome(self.best, 0, 0, 0, 0, False, [])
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
    def depth(self) -> int:
        """No plan through known steps has this many actions or fewer."""
        return max(self.breadth_first.depth, self._proof.depth)

    @property
    def first_unknown(self) -> float:
        return min(self.breadth_first.first_unknown, self._proof.first_unknown)

    @property
    def decided(self) -> bool:
        """Whether every plan shorter than the best has been ruled out."""
        exhausted = self.breadth_first.exhausted or self._proof.exhausted
        return exhausted or self.depth + 1 >= self.best.length

    @property
    def guided_frontier(self) -> int:
        return self.local.graph.children.count(None) if self.local else 0

    @property
    def memory(self) -> int:
        """The memory of this process and its workers together."""
        workers = sum(worker.growth for team in self._teams.values() for worker in team.forks)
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
        team = self._teams.setdefault("guided", Team(self.local))
        if forks and self._method == "auto":
            team.grow(self.cores, MOST_GROUPS)
        outcomes = self._run(team, budget, lead_alone)
        self.leading = outcomes[0].leading
        self.guided_active = any(outcome.active for outcome in outcomes)

    def run_tuned(self, budget: Budget) -> None:
        guidance = self.guidance
        self.tuned = self.tuned or Tuned(
            guidance.problem, guidance.goal_distance, guidance.budget.memory
        )
        team = self._teams.setdefault("tuned", Team(self.tuned))
        if self.tuned.ready:
            team.grow(self.cores, self.cores.count)
        outcomes = self._run(team, budget)
        # One that has ended has either settled the question, or found the compiled rules wrong.
        self._proof = max(outcomes, key=lambda outcome: (not outcome.active, outcome.depth))
        if not all(outcome.active for outcome in outcomes):
            self.tuning = False
            team.close()

    def close_guided(self) -> None:
        self.local, self.guided_active, self.leading, self.tuning = None, False, False, False
        while self._teams:
            self._teams.popitem()[1].close()

    def close(self) -> None:
        """End the workers. The states of this process go when the portfolio does."""
        for team in self._teams.values():
            team.close()
        self.breadth_first.close_workers()

    def _run(self, team: Team, budget: Budget, lead_alone: bool = False) -> list[Outcome]:
        self.most_processes = max(self.most_processes, 1 + len(team.forks))
        outcomes = team.run(self._for_this_process(budget), lead_alone)
        for outcome in outcomes:
            self._count(outcome)
        return outcomes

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
            self.assumption, self.edges_at_best = "", self.edges
