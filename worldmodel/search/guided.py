"""The guided searches of one process. They take turns, and share one graph and one best plan."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from worldmodel.search import best_first, leading
from worldmodel.search.beam import widening_beams
from worldmodel.search.best import Best, Outcome
from worldmodel.search.clocks import find_clocks
from worldmodel.search.goal_distance import GoalDistance
from worldmodel.search.graph import Graph
from worldmodel.search.problem import Budget, Pausable, Problem
from worldmodel.search.shortening import shorten_best

MOST_GROUPS = 3
# A turn is measured in edges. Looking at a state that is already known counts as a part of one.
_TURN, _LOOK = 400, 0.3


@dataclass
class Guidance:
    """What is derived from the world model to guide a search. Each part is made when first used."""

    problem: Problem
    budget: Budget
    actions_left: int | None = None

    @cached_property
    def clocks(self) -> list[Any]:
        return find_clocks(self.problem, self.budget.share(0.05))

    @cached_property
    def goal_distance(self) -> GoalDistance:
        return GoalDistance(self.problem.is_goal)


class Guided:
    """One of up to MOST_GROUPS groups. Group 0 has the leading search, and can run it alone.

    Turns are counted in edges, and no group hears of another's plans. A longer search is therefore
    a shorter one continued.
    """

    def __init__(self, guidance: Guidance, method: str = "auto") -> None:
        self._guidance, self._method, self._number, self._count = guidance, method, 0, 1
        self._best, self._assumption = Best(), ""
        # A method that was asked for by name takes no risks, so that it can call a space exhausted.
        self._new_graph(takes_risks=method == "auto")
        self._lead = leading.search(self.graph, self._best, method, guidance.goal_distance)

    def become_one_of(self, number: int, count: int) -> None:
        self._number, self._count = number, count
        self._lead = None if number else self._lead

    def run(self, budget: Budget, lead_alone: bool) -> Outcome:
        graph, self._assumption = self.graph, ""
        graph.allow(budget)
        edges, states, skipped = graph.edges, len(graph.states), graph.skipped_clicks
        active = True
        while active and not budget.spent(graph.edges - edges):
            work = self._leading() if lead_alone else self._rounds
            active = any(graph.is_spent() or looks == _TURN for looks, _ in enumerate(work))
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
            errors=graph.errors.take(),
        )

    def _new_graph(self, takes_risks: bool) -> None:
        self._takes_risks = takes_risks
        self.graph = Graph(self._guidance.problem, self._guidance.clocks if takes_risks else ())
        self.graph.clicks = self.graph.clicks if takes_risks else None
        self._rounds = self._take_turns()

    def _may_have_missed_something(self) -> bool:
        return self._takes_risks and bool(self._guidance.clocks or self.graph.skipped_clicks)

    def _leading(self) -> Pausable[None]:
        """Run the leading search, which outlives this call if that is dropped."""
        while self._lead:
            try:
                next(self._lead)
            except StopIteration as ending:
                self._lead, self._assumption = None, ending.value
            yield

    def _take_turns(self) -> Pausable[None]:
        """Shortening, which pays soonest, has every other turn."""
        chosen = self._all_searches() if self._method == "auto" else []
        searches = deque([*enumerate(chosen), (0, self._leading())])
        shortening, shortened = None, None
        while searches or shortening or self._best.plan is not shortened:
            if self._best.plan is not shortened:
                shortening = shorten_best(self.graph, self._best)
            if shortening and not (yield from self._turn(shortening)):
                shortening = None
            shortened = self._best.plan
            if searches:
                number, search = searches.popleft()
                if number % self._count == self._number and (yield from self._turn(search)):
                    searches.append((number, search))

    def _turn(self, search: Pausable[None]) -> Pausable[bool]:
        """Let a search work for a while. Return whether it has more to do."""
        graph, until = self.graph, float(self.graph.edges + _TURN)
        for _ in search:
            until -= _LOOK * (not graph.is_spent())
            yield
            if graph.edges >= until:
                return True
        return False

    def _all_searches(self) -> list[Pausable[None]]:
        graph, best, longest = self.graph, self._best, self._guidance.actions_left
        derived = graph.estimator(self._guidance.goal_distance)
        own = graph.own_estimate if leading.has_useful_heuristic(graph.problem) else None
        return [
            best_first.weighted(graph, best, own or derived),
            widening_beams(graph, best, own or derived, longest),
            best_first.novelty(graph, best, derived),
        ]
