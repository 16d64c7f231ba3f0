"""Answers a sandbox's requests for plans and experiments."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf

from events.actions import Action
from worldmodel.board.touches import first_touches
from worldmodel.contract import SECONDS_PER_STEP, as_action
from worldmodel.faults import ContractError, describe
from worldmodel.sandbox.forks import FORK_BYTES
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.coverage import Coverage
from worldmodel.search.dead_ends import ways_out
from worldmodel.search.experiment import find_experiment
from worldmodel.search.planning import PlanSearch
from worldmodel.search.problem import Budget
from worldmodel.search.untested import first_untested
from worldmodel.search.won_levels import winning_runs
from worldmodel.search.workers import Cores

_SEARCH_SHARE_OF_MEMORY = 0.85
# Tracing may overrun the search's time limit by this much.
_TRACING_SECONDS = 2.0
_TOUCHES_TOLD = 5
_QUESTION = ("goal", "heuristic", "use_heuristic", "method")


def budget_of(workspace: Workspace, seconds: float, max_edges: int | None) -> Budget:
    memory = workspace.memory_bytes * _SEARCH_SHARE_OF_MEMORY
    return Budget(time.monotonic() + seconds, max_edges or inf, memory)


def continues(request: Message, earlier: Message) -> bool:
    """Whether a request may go on with the search that an earlier one left unfinished."""
    # A search by edges is the same on every machine, so it cannot build on one that ran by time.
    repeatable = not request["max_edges"] or earlier.get("max_edges")
    same_question = all(request[name] == earlier.get(name) for name in _QUESTION)
    return bool(request["resume"] and repeatable and same_question)


class Searcher:
    """One search, in a fork that stays for as long as there is a point in going on with it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._search: PlanSearch | None = None
        self._coverage: Coverage | None = None

    def answer(self, request: Message) -> Message:
        workspace, continued = self._workspace, self._search is not None
        workspace.allow(request["seconds"] + request["step_seconds"], "the search")
        budget = budget_of(workspace, request["seconds"], request["max_edges"])
        search = self._search = self._search or self._begin(request, budget)
        cores = Cores(request["workers"], partial(self._time_limit, request["step_seconds"]))
        try:
            report = search.run(budget, cores)
        finally:
            if not search.can_go_on:
                search.close()
        if report["outcome"] == "found":
            report |= self._warnings(request, report, budget)
        elif self._coverage:
            report["never_ran"] = self._coverage.never_ran()
        if report["outcome"] == "exhausted" and not request["goal"]:
            self.close_coverage()
            workspace.allow(request["seconds"] + request["step_seconds"], "the search")
            report |= ways_out(workspace.backtester.believed(), workspace.history, budget)
        if search.can_go_on:
            report |= {"can_go_on": True, "kept_bytes": search.memory + FORK_BYTES}
        return report | workspace.backtester.standing | {"continued": continued}

    def close_coverage(self) -> None:
        if self._coverage:
            self._coverage.close()
            self._coverage = None

    def _begin(self, request: Message, budget: Budget) -> PlanSearch:
        workspace = self._workspace
        problem = workspace.problem(request["goal"], request["heuristic"])
        if not request["use_heuristic"]:
            problem = replace(problem, heuristic=None)
        if request["goal"] and problem.is_goal(problem.start):
            raise ContractError("that goal holds already, in the present state")
        rival = workspace.backtester.believed()[0]
        self._coverage = Coverage(rival.model.names)
        # The levels that were won say nothing about a subgoal.
        history = [] if request["goal"] else workspace.history
        runs = partial(winning_runs, workspace.backtester.program, rival, history)
        return PlanSearch(problem, budget, request["method"], runs, workspace.bars().actions_left)

    def _warnings(self, request: Message, report: Message, budget: Budget) -> Message:
        workspace, plan = self._workspace, [as_action(text) for text in report["plan"]]
        self.close_coverage()
        workspace.allow(request["step_seconds"], "checking the plan's end")
        model = workspace.backtester.believed()[0].model
        warnings = {"ends_dead": bool(model.is_dead(report.pop("end")))}
        seconds = report["step_microseconds"] / 1e6 * (len(workspace.history) + len(plan))
        if time.monotonic() + seconds > budget.deadline + _TRACING_SECONDS:
            return warnings | {"tracing_error": {"message": "step is too slow for the time limit"}}
        return warnings | trace(workspace, plan, request["step_seconds"])

    @contextmanager
    def _time_limit(self, step_seconds: float, budget: Budget) -> Iterator[None]:
        self._workspace.allow(budget.deadline - time.monotonic() + step_seconds, "the search")
        try:
            yield
        finally:
            self._workspace.alarm.clear()


def trace(workspace: Workspace, plan: Sequence[Action], step_seconds: float) -> Message:
    """Look for the plan's untested branch and letters. If that fails, the plan is still good."""
    backtester, history = workspace.backtester, workspace.history
    workspace.allow(step_seconds + SECONDS_PER_STEP * len(history), "tracing")
    try:
        rival = backtester.believed()[0]
        touches = first_touches(rival.model, rival.state, plan, backtester.touched)
        return {
            "untested": first_untested(backtester.program, rival, history, plan),
            "first_touches": list(islice(touches, _TOUCHES_TOLD)),
        }
    except BaseException as error:
        return {"tracing_error": describe(error)}


def answer_experiment(workspace: Workspace, request: Message) -> Message:
    workspace.allow(request["seconds"] + request["step_seconds"], "the search")
    budget = budget_of(workspace, request["seconds"], request["max_edges"])
    report = find_experiment(workspace.backtester.believed(), workspace.history[-1], budget)
    return report | workspace.backtester.standing
