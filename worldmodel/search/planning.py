"""One search from its start to its report. It can be run again, and then goes on where it was."""

import ast
import gc
import re
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from math import inf
from typing import Any, Literal

from events.actions import Action
from worldmodel.contract import State, WorldModel
from worldmodel.faults import GOAL_FILE, Abort, ContractError, Json, compile_source, describe
from worldmodel.keys import StateKey
from worldmodel.search.audit import Audit
from worldmodel.search.explanation import explain
from worldmodel.search.guided import Guidance
from worldmodel.search.portfolio import Portfolio
from worldmodel.search.problem import Budget, Problem, memory_used
from worldmodel.search.schedule import NO_NOVEL_STATE, Schedule
from worldmodel.search.workers import Cores

Method = Literal["auto", "bfs", "astar", "greedy", "novelty"]
# The least number of seconds to go on looking for a shorter plan, when no proof is in reach.
PATIENCE, LITTLE_PATIENCE = 20.0, 0.5
# A plan counts as still improving until the search is this old, and three times as old as the plan.
_SETTLING_SECONDS = 5.0
NO_UNKNOWN_SHORTCUT = "no step whose outcome is unknown opens a shorter way"


def expression(model: WorldModel, text: str) -> Callable[[State], Any]:
    """Make a function of the state from an expression or a lambda, in the world model's scope."""
    body = f"(\n{text.strip()}\n)"
    # The learner's candidate goals call the board `b`.
    used = set(re.findall(r"\w+", body))
    name = "b" if "b" in used and "state" not in used and "b" not in model.names else "state"
    source = f"lambda {name}: {body}"
    function: Any = eval(compile_source(source, GOAL_FILE, "eval"), model.names)
    tree: Any = ast.parse(source, mode="eval")
    if isinstance(tree.body.body, ast.Lambda):
        function = function(None)
    # Guidance is derived from the source, and all expressions have the same file name.
    function.source = source

    def ask(state: State) -> Any:
        answer = function(state)
        return answer(state) if callable(answer) else answer

    ask.__wrapped__ = function  # type: ignore[attr-defined]
    return ask


def aimed(problem: Problem, goal: Callable[[State], Any]) -> Problem:
    """Return the same world with a subgoal. The heuristic points elsewhere, so it is dropped."""

    def ends(state: State) -> object:
        return problem.is_dead(state) or problem.is_goal(state)

    return replace(problem, is_goal=goal, is_dead=ends, heuristic=None)


def solve(problem: Problem, budget: Budget, method: Method = "auto") -> Json:
    """Run a search that is a step in a larger job, and so does not linger over a plan."""
    with closing(PlanSearch(problem, budget, method)) as search:
        return search.run(budget, Cores(), LITTLE_PATIENCE)


class PlanSearch:
    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        method: Method = "auto",
        actions_left: int | None = None,
    ) -> None:
        self._method, self._memory_before = method, memory_used()
        self._seconds, self._end = -time.perf_counter(), None
        self._audit = Audit(problem)
        self._audit.opening(budget.share(0.1).deadline)
        if isinstance(problem.key, StateKey):
            problem = replace(problem, key=problem.key.quickest())
        guidance = Guidance(problem, budget, actions_left)
        self._portfolio = Portfolio(guidance, method, self._verify)
        self._seconds += time.perf_counter()
        self.can_go_on = False

    @property
    def memory(self) -> int:
        return self._portfolio.memory - self._memory_before

    def run(self, budget: Budget, cores: Cores, patience: float = PATIENCE) -> Json:
        """Search within the budget. The report's counts cover all runs so far."""
        portfolio, began = self._portfolio, time.perf_counter()
        # Search makes many objects and few cycles, so the collector would mostly waste its time.
        gc.set_threshold(200_000, 50, 1000)
        portfolio.guidance.budget, self.can_go_on = budget, False
        # A budget in edges promises the same result on every machine.
        portfolio.cores = cores if budget.edges == inf else Cores()
        try:
            schedule = Schedule(portfolio, budget, self._audit.step_seconds, patience)
            stopped = schedule.run(self._method)
            self._audit.start_is_intact()
        except (Abort, ContractError) as error:
            if not portfolio.best.plan:
                raise
            # The best plan was simulated again when it was found, so it is still good.
            portfolio.errors.add(describe(error))
            stopped = "error"
        report = self._counts(stopped)
        if portfolio.best.plan:
            report |= self._found(portfolio.best.plan)
        else:
            report |= explain(portfolio, self._audit)
            report["outcome"] = "budget" if stopped else "exhausted"
        self.can_go_on = stopped not in ("", "error", "memory", NO_NOVEL_STATE)
        self._seconds += time.perf_counter() - began
        settled = (
            self._seconds > _SETTLING_SECONDS and portfolio.edges > 3 * portfolio.edges_at_best
        )
        unproved = portfolio.best.plan and not (report["shortest"] or report["shortest_if"])
        improving = bool(unproved) and stopped in ("time", "edges") and not settled
        return report | {"seconds": self._seconds, "improving": improving}

    def close(self) -> None:
        self._portfolio.close()

    def _verify(self, found: list[Action]) -> list[Action]:
        plan, self._end = self._audit.plan(found)
        return plan

    def _counts(self, stopped: str) -> Json:
        portfolio, search = self._portfolio, self._portfolio.breadth_first
        by_breadth = self._method in ("auto", "bfs")
        # An edge that raised might have been part of a shorter plan.
        sound = by_breadth and not portfolio.errors.kinds
        bound = min(portfolio.depth + 1, portfolio.first_unknown, portfolio.best.length)
        return {
            "method": portfolio.best.method
            or ("compiled beam" if portfolio.tuned and portfolio.tuned.kind else "")
            or (self._method if self._method != "auto" or portfolio.guided_edges else "bfs"),
            "stopped": stopped,
            "edges": portfolio.edges,
            "unknown_edges": portfolio.unknown_edges,
            "states": search.states + portfolio.guided_states,
            "depth": portfolio.depth if by_breadth else portfolio.deepest,
            "lower_bound": int(bound) if sound else 0,
            "frontier": search.frontier if by_breadth else portfolio.guided_frontier,
            "workers": portfolio.most_processes,
            "skipped_clicks": portfolio.skipped_clicks,
            "tuned": portfolio.tuned.kind if portfolio.tuned else "",
            "untuned": portfolio.tuned.obstacle if portfolio.tuned else "",
            "actions_left": portfolio.guidance.actions_left,
            "errors": portfolio.errors.reports(),
            "memory_bytes": self.memory,
            "step_microseconds": round(self._audit.step_seconds * 1e6, 1),
        }

    def _found(self, plan: list[Action]) -> Json:
        portfolio = self._portfolio
        by_breadth = self._method in ("auto", "bfs")
        shortest = by_breadth and portfolio.decided and not portfolio.errors.kinds
        assumptions = [portfolio.assumption] if portfolio.assumption else []
        doubted = portfolio.unknown_edges > 0
        if portfolio.decided:
            assumptions, doubted = [], portfolio.first_unknown < len(plan)
        if doubted and (shortest or assumptions):
            shortest, assumptions = False, [*assumptions, NO_UNKNOWN_SHORTCUT]
        found_length = portfolio.best.found_length
        return {
            "outcome": "found",
            "plan": [str(action) for action in plan],
            "shortest": shortest,
            "shortest_if": " and ".join(assumptions),
            "shortened_from": found_length if found_length > len(plan) else None,
            "end": self._end,
        }
