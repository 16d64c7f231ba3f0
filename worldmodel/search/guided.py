"""The guided searches of one process. They take turns, and share one graph and one best plan."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic
from typing import Any

from worldmodel.contract import State
from worldmodel.faults import Json
from worldmodel.search import best_first, leading
from worldmodel.search.beam import widening_beams
from worldmodel.search.best import Best
from worldmodel.search.clocks import find_clocks
from worldmodel.search.goal_distance import GoalDistance
from worldmodel.search.graph import Graph, Pausable
from worldmodel.search.problem import Budget, Problem
from worldmodel.search.shortening import shorten_best
from worldmodel.search.won_levels import ProgressMeasure

# Given a deadline, the states of each attempt that cleared an earlier level.
WinningRuns = Callable[[float], Iterable[Sequence[State]]]
MOST_GROUPS = 6
# A turn is measured in edges. Looking at a state that is already known counts as a part of one.
_TURN, _LOOK = 400, 0.3
_PROGRESS_WEIGHT = 4


@dataclass
class Guidance:
    """What is derived from the world model to guide a search. Each part is made when first used."""

    problem: Problem
    budget: Budget
    winning_runs: WinningRuns = lambda deadline: ()
    actions_left: int | None = None

    @cached_property
    def clocks(self) -> list[Any]:
        return find_clocks(self.problem, self.budget.share(0.05))

    @cached_property
    def goal_distance(self) -> GoalDistance:
        return GoalDistance(self.problem.is_goal)

    @cached_property
    def derived(self) -> Callable[[State], float]:
        distance = self.goal_distance
        try:
            progress = ProgressMeasure(self.winning_runs(self.budget.share(0.1).deadline))
        except Exception:
            return distance
        if not progress:
            return distance
        return lambda state: distance(state) + _PROGRESS_WEIGHT * progress(state)


@dataclass
class Outcome:
    """What one run of a group did. `assumption` is set if its leading search has just ended."""

    best: Best
    edges: int
    states: int
    deepest: int
    leading: bool
    active: bool
    assumption: str = ""
    skipped_clicks: int = 0
    unknown_edges: int = 0
    errors: list[Json] = field(default_factory=list)


class Guided:
    """One of up to MOST_GROUPS groups. Group 0 has the leading search, and can run it alone."""

    def __init__(self, guidance: Guidance, method: str = "auto", number: int = 0) -> None:
        self._guidance, self._method, self._number, self._count = guidance, method, number, 1
        self._best, self._assumption = Best(), ""
        self._shortening: Pausable[None] | None = None
        # A method that was asked for by name takes no risks, so that it can call a space exhausted.
        self._new_graph(takes_risks=method == "auto")
        self._lead: Pausable[str] | None = None
        if number == 0:
            self._lead = leading.search(self.graph, self._best, method, guidance.goal_distance)

    def run(self, budget: Budget, request: tuple[Best, bool]) -> Outcome:
        """`request` holds the best plan of all groups, and whether the lead is to run alone."""
        best, lead_alone = request
        if best.length < self._best.length:
            self._best.take(best)
            self._shortening = None
        graph, self._assumption = self.graph, ""
        graph.allow(budget)
        edges, states, skipped = graph.edges, len(graph.states), graph.skipped_clicks
        active = True
        while active and not budget.spent(graph.edges - edges):
            active = self._lead_turn() if lead_alone else self._round()
        errors = graph.errors.reports()
        graph.errors.kinds.clear()
        unknown_edges, graph.unknown_edges = graph.unknown_edges, 0
        if not active and not lead_alone and self._may_have_missed_something():
            self._new_graph(takes_risks=False)
            self._lead, active = None, True
        return Outcome(
            self._best,
            edges=graph.edges - edges,
            states=len(graph.states) - states,
            deepest=graph.deepest,
            leading=self._lead is not None,
            active=active or lead_alone,
            assumption=self._assumption,
            skipped_clicks=graph.skipped_clicks - skipped,
            unknown_edges=unknown_edges,
            errors=errors,
        )

    def _new_graph(self, takes_risks: bool) -> None:
        self._takes_risks = takes_risks
        self.graph = Graph(self._guidance.problem, self._guidance.clocks if takes_risks else ())
        self.graph.clicks = self.graph.clicks if takes_risks else None
        self._chosen: list[Pausable[None]] = []
        self._searches: deque[Pausable[None]] | None = None
        self._shortening = None

    def become_one_of(self, count: int) -> None:
        """Leave the other groups their searches, including any that this one has begun."""
        self._count = count
        if self._searches:
            others = set(self._chosen) - set(self._chosen[self._number :: count])
            self._searches = deque(search for search in self._searches if search not in others)

    def _may_have_missed_something(self) -> bool:
        return self._takes_risks and bool(self._guidance.clocks or self.graph.skipped_clicks)

    def _lead_turn(self) -> bool:
        if self._lead and (ending := self._turn(self._lead)):
            self._lead, self._assumption = None, ending.value
        return self._lead is not None

    def _round(self) -> bool:
        """Give the next search its turn. Shortening, which pays soonest, has every other turn."""
        if self._searches is None:
            self._chosen = self._all_searches() if self._method == "auto" else []
            self._searches = deque(self._chosen[self._number :: self._count])
            self._searches.extend([self._lead_among_others()] if self._lead else [])
        if self._shortening and self._turn(self._shortening):
            self._shortening = None
        if self._searches and not self._turn(search := self._searches.popleft()):
            self._searches.append(search)
        return bool(self._searches or self._shortening)

    def _lead_among_others(self) -> Pausable[None]:
        if self._lead:
            self._assumption = yield from self._lead
            self._lead = None

    def _turn(self, search: Pausable[Any]) -> StopIteration | None:
        """Let a search work for a while. Return how it ended, if it did."""
        graph, plan = self.graph, self._best.plan
        until, deadline = float(min(graph.edges + _TURN, graph.edge_limit)), graph.deadline
        try:
            while graph.edges < until and monotonic() < deadline:
                next(search)
                until -= _LOOK
        except StopIteration as ending:
            return ending
        finally:
            if self._best.plan is not plan and search is not self._shortening:
                self._shortening = shorten_best(graph, self._best)
        return None

    def _all_searches(self) -> list[Pausable[None]]:
        graph, best, longest = self.graph, self._best, self._guidance.actions_left
        derived = graph.estimator(self._guidance.derived)
        own = graph.own_estimate if leading.has_useful_heuristic(graph.problem) else None
        return [
            widening_beams(graph, best, own or derived, False, longest),
            best_first.weighted(graph, best, own or derived, 2),
            best_first.novelty(graph, best, derived),
            widening_beams(graph, best, derived if own else lambda node: 0, False, longest),
            best_first.weighted(graph, best, derived, 1 if own else 0.5),
            widening_beams(graph, best, derived, True, longest),
        ]
