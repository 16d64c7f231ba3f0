"""Decides which part of the portfolio runs next, and when the search is over.

Effort is measured in edges where the budget has a number of them, so that such a search does the
same on every machine. Otherwise it is measured in seconds.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf
from time import monotonic

from worldmodel.search import leading
from worldmodel.search.portfolio import Portfolio
from worldmodel.search.problem import Budget

NO_NOVEL_STATE, NO_IMPROVEMENT = "no novel state is left", "no recent improvement"
SETTLED = "the plan is very likely shortest"
# Small problems are over, with a proof, before any guidance would have been set up.
_OPENING_EDGES = 4000
# These are shares of the budget.
_OPENING, _LEAD, _HEAD_START, _SLICE = 0.1, 0.25, 0.35, 0.025
# A `step` is slow if the whole budget buys fewer edges than the opening. The lead then gets more.
_LEAD_WITH_SLOW_STEP = 0.7
# Breadth-first search gets this share with no plan yet, a proof in reach, and a proof out of reach.
_WITHOUT_PLAN, _FOR_PROOF, _FOR_BOUND = 0.4, 0.9, 0.1
_LONGEST_SLICE_SECONDS, _FORK_AFTER_SECONDS = 1.0, 1.0
_MEMORY_MARGIN = 1.03
# Compiling takes seconds and memory, so a search that is small or short of either goes without.
_TUNE_AFTER_SECONDS, _TUNING_SECONDS, _TUNING_BYTES = 0.5, 2.0, 600 << 20
_SLOWEST_TUNED_STEP = 0.002


class Schedule:
    """One call's share of a search. `patience` is the least time to wait for a shorter plan."""

    def __init__(
        self, portfolio: Portfolio, budget: Budget, step_seconds: float, patience: float
    ) -> None:
        self._portfolio, self._budget, self._patience = portfolio, budget, patience
        self._step_seconds, self._memory = step_seconds, budget.memory
        self._began, self._edges_before = monotonic(), portfolio.edges
        self._by_edges = budget.edges < inf
        self._total = budget.edges if self._by_edges else max(budget.deadline - self._began, 1e-9)
        self._step_is_slow = not self._by_edges and self._total < step_seconds * _OPENING_EDGES
        self._memory_ran_out = False
        # The seconds that the guided searches have had in this call, in all and at their last plan.
        self._guided_seconds = self._improved_at = 0.0

    def run(self, method: str) -> str:
        """Return why the search stopped, or nothing if no question is left open."""
        portfolio = self._portfolio
        if method == "bfs":
            while not portfolio.decided and not self._limit():
                self._slice(portfolio.run_breadth_first, 1)
            return "" if portfolio.decided else self._limit()
        return self._everything() if method == "auto" else self._one_method(method)

    def _one_method(self, method: str) -> str:
        portfolio = self._portfolio
        while portfolio.leading:
            if limit := self._limit():
                return limit
            self._slice(lambda budget: portfolio.run_guided(budget, lead_alone=True), _SLICE)
        if not portfolio.best.plan:
            return NO_NOVEL_STATE if method == "novelty" else ""
        self._slice(portfolio.run_guided, 1, max(_OPENING_EDGES, portfolio.edges / 4))
        return ""

    def _everything(self) -> str:
        portfolio, search = self._portfolio, self._portfolio.breadth_first
        is_new, settled_before = portfolio.edges == 0, portfolio.assumption
        if is_new:
            self._open()
        # The share of the budget by which breadth-first search is behind its due.
        behind = 0.0
        while not portfolio.decided:
            if limit := self._limit():
                return limit
            if portfolio.assumption and not settled_before and self._plan_fits():
                return self._prove_if_cheap()
            if self._out_of_patience():
                return NO_IMPROVEMENT
            before = self._used()
            if self._is_time_to_tune():
                self._slice(partial(self._improve, portfolio.run_tuned), _SLICE)
            elif portfolio.leading and before < self._lead_share():
                self._slice(self._run_lead, _SLICE)
            elif search.active and is_new and self._has_head_start():
                self._slice(portfolio.run_breadth_first, _SLICE)
            elif search.active and (behind > 0 or not portfolio.guided_active):
                self._slice(portfolio.run_breadth_first, _SLICE)
                behind -= (self._used() - before) * (1 - self._share())
            else:
                self._slice(partial(self._improve, portfolio.run_guided), _SLICE)
                behind += (self._used() - before) * self._share()
        return ""

    def _open(self) -> None:
        portfolio, problem = self._portfolio, self._portfolio.guidance.problem
        if leading.has_useful_heuristic(problem):
            self._slice(self._run_lead, _OPENING, _OPENING_EDGES)
        self._slice(portfolio.run_breadth_first, _OPENING, _OPENING_EDGES)
        portfolio.leading &= not portfolio.decided and leading.exists(problem)

    def _is_time_to_tune(self) -> bool:
        """A budget in edges promises the same result everywhere, so it is never tuned."""
        portfolio, now = self._portfolio, monotonic()
        if self._by_edges or not portfolio.tuning:
            return False
        if portfolio.tuned:
            return True
        has_room = self._memory >= _TUNING_BYTES and self._budget.deadline - now >= _TUNING_SECONDS
        is_long = now - self._began >= _TUNE_AFTER_SECONDS
        return has_room and is_long and self._step_seconds < _SLOWEST_TUNED_STEP

    def _lead_share(self) -> float:
        return _LEAD_WITH_SLOW_STEP if self._step_is_slow else _LEAD

    def _has_head_start(self) -> bool:
        """Only a proof ends a search early, so the search that can give one has its turn first."""
        search = self._portfolio.breadth_first
        if self._breadth_is_too_costly():
            return False
        if self._used() >= _HEAD_START + _LEAD / 2 * bool(self._portfolio.local):
            return False
        return (
            self._by_edges or not self._portfolio.best.plan or search.seconds < self._patience / 2
        )

    def _improve(self, run: Callable[[Budget], None], budget: Budget) -> None:
        began, length = monotonic(), self._portfolio.best.length
        run(budget)
        self._guided_seconds += monotonic() - began
        if self._portfolio.best.length < length:
            self._improved_at = self._guided_seconds

    def _run_lead(self, budget: Budget) -> None:
        elapsed = monotonic() - self._began
        if not self._by_edges:
            # The lead may end at any moment, and then has to wait for the other workers' slices.
            deadline = min(budget.deadline, monotonic() + max(elapsed / 10, 0.1))
            budget = Budget(deadline, budget.edges, budget.memory)
        self._portfolio.run_guided(budget, lead_alone=True, forks=elapsed > _FORK_AFTER_SECONDS)

    def _prove_if_cheap(self) -> str:
        portfolio = self._portfolio
        allowed = portfolio.edges / 4
        if portfolio.breadth_first.edges_to_rule_out(int(portfolio.best.length)) <= allowed:
            self._slice(portfolio.run_breadth_first, 1, 2 * allowed)
        return "" if portfolio.decided else SETTLED

    def _share(self) -> float:
        if not self._portfolio.best.plan:
            return _FOR_BOUND if self._breadth_is_too_costly() else _WITHOUT_PLAN
        return _FOR_PROOF if self._proof_is_in_reach() else _FOR_BOUND

    def _breadth_is_too_costly(self) -> bool:
        """Breadth-first search gets nowhere with a slow `step`, or if most clicks are alike."""
        return self._step_is_slow or self._portfolio.skipped_clicks > self._portfolio.guided_edges

    def _proof_is_in_reach(self) -> bool:
        search = self._portfolio.breadth_first
        if not search.active:
            return False
        effort = search.edges_to_rule_out(int(self._portfolio.best.length))
        if not self._by_edges:
            cores_to_come = self._portfolio.most_processes / search.workers
            effort *= search.seconds / max(search.edges, 1) / cores_to_come
        return effort <= self._total * (1 - self._used())

    def _plan_fits(self) -> bool:
        left = self._portfolio.guidance.actions_left
        return left is None or self._portfolio.best.length <= left

    def _out_of_patience(self) -> bool:
        if self._by_edges or not self._portfolio.best.plan or not self._plan_fits():
            return False
        waited = self._guided_seconds - self._improved_at
        waited_enough = waited > max(self._patience, 2 * self._improved_at)
        return waited_enough and (self._is_time_to_tune() or not self._proof_is_in_reach())

    def _used(self) -> float:
        edges, seconds = self._portfolio.edges - self._edges_before, monotonic() - self._began
        return (edges if self._by_edges else seconds) / self._total

    def _left(self) -> Budget:
        portfolio = self._portfolio
        # With a slow `step`, simulating a plan again takes time that has to be set aside.
        longest = max(
            2 * portfolio.breadth_first.depth, min(portfolio.deepest, portfolio.best.length)
        )
        deadline = self._budget.deadline - self._step_seconds * (longest + 1)
        edges = self._budget.edges - (portfolio.edges - self._edges_before)
        return Budget(deadline, edges, self._memory)

    def _limit(self) -> str:
        portfolio, left = self._portfolio, self._left()
        if limit := Budget(left.deadline, left.edges).spent(0):
            return limit
        if self._memory_ran_out or portfolio.memory * _MEMORY_MARGIN >= self._memory:
            self._free_memory()
        return "" if portfolio.breadth_first.active or portfolio.guided_active else "memory"

    def _free_memory(self) -> None:
        """Give up breadth-first search, which holds the most, and the next time all the rest."""
        portfolio, self._memory_ran_out = self._portfolio, False
        if portfolio.breadth_first.active and portfolio.breadth_first.edges:
            portfolio.breadth_first.close()
        else:
            portfolio.breadth_first.close()
            portfolio.close_guided()
        # The measure of memory is a high-water mark, so it does not fall.
        self._memory = max(self._memory, portfolio.memory * _MEMORY_MARGIN**2)

    def _slice(self, run: Callable[[Budget], None], share: float, most_edges: float = inf) -> None:
        left = self._left()
        deadline, edges = left.deadline, min(left.edges, most_edges)
        if self._by_edges:
            edges = min(edges, max(self._total * share // 1, 1))
        else:
            seconds = self._total * share
            seconds = min(seconds, _LONGEST_SLICE_SECONDS) if share == _SLICE else seconds
            deadline = min(deadline, monotonic() + seconds)
        with suppress(MemoryError):
            run(Budget(deadline, edges, left.memory))
            return
        self._memory_ran_out = True
