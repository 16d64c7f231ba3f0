"""Answers a sandbox's requests for plans and experiments."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import inf

from events.actions import parse_action
from worldmodel.faults import Abort, ContractError
from worldmodel.sandbox.caution import EXTRA_SECONDS, Caution, extra_budget, planning_problem, trace
from worldmodel.sandbox.forks import FORK_BYTES
from worldmodel.sandbox.held import holding
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.coverage import Coverage
from worldmodel.search.dead_ends import ways_out
from worldmodel.search.experiment import find_experiment
from worldmodel.search.planning import PlanSearch, expression
from worldmodel.search.probes import Prober
from worldmodel.search.problem import Budget, Problem
from worldmodel.search.steering import SteeredSearch
from worldmodel.search.workers import Cores

_SEARCH_SHARE_OF_MEMORY = 0.85
_PROBE_EDGES = 20_000
_STEERING = ("subgoals", "movable", "after")
_QUESTION = ("goal", "heuristic", "use_heuristic", "method", *_STEERING)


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
        self._search: PlanSearch | SteeredSearch | None = None
        self._coverage: Coverage | None = None

    def answer(self, request: Message) -> Message:
        workspace, continued = self._workspace, self._search is not None
        workspace.allow(request["seconds"] + request["step_seconds"], "the search")
        budget = budget_of(workspace, request["seconds"], request["max_edges"])
        if self._has_no_goal(request):
            unsearched = {"outcome": "exhausted", "no_goal": True}
            return unsearched | self._probe(request, budget) | workspace.backtester.standing
        search = self._search = self._search or self._begin(request, budget)
        cores = Cores(request["workers"], partial(self._time_limit, request["step_seconds"]))
        try:
            report = search.run(budget, cores)
        finally:
            if not search.can_go_on:
                search.close()
        if steered := report.get("steered"):
            report["actions_left"] = workspace.bars().actions_left
        if report["outcome"] == "found":
            report |= self._warnings(request, report, budget)
        elif self._coverage:
            report["never_ran"] = self._coverage.never_ran()
        if report["outcome"] == "exhausted" and not (request["goal"] or steered):
            self.close_coverage()
            workspace.allow(request["seconds"] + request["step_seconds"], "the search")
            report |= ways_out(workspace.backtester.believed(), workspace.history, budget)
        if report["outcome"] != "found":
            report |= self._probe(request, budget)
        if search.can_go_on:
            report |= {"can_go_on": True, "kept_bytes": search.memory + FORK_BYTES}
        return report | workspace.backtester.standing | {"continued": continued}

    def close_coverage(self) -> None:
        if self._coverage:
            self._coverage.close()
            self._coverage = None

    def _has_no_goal(self, request: Message) -> bool:
        """A program without `is_goal` is searched all the same, to say what varies in it."""
        model = self._workspace.backtester.believed()[0].model
        aimless = not (request["goal"] or model.has_goal)
        if aimless and request["subgoals"]:
            raise ContractError("the level's goal is not known, so give the last subgoal as `goal`")
        return model.goal_is_learned and aimless

    def _probe(self, request: Message, budget: Budget) -> Message:
        workspace = self._workspace
        budget = extra_budget(workspace, request["step_seconds"], _PROBE_EDGES, budget.memory)
        try:
            return {"probe": Prober(workspace.backtester, workspace.history, budget).find()}
        except (Abort, Exception):
            # The search has its result, and has reported what the world model raises.
            return {}

    def _begin(self, request: Message, budget: Budget) -> PlanSearch | SteeredSearch:
        workspace = self._workspace
        problem = planning_problem(workspace, request["goal"], request["heuristic"])
        if not request["use_heuristic"]:
            problem = replace(problem, heuristic=None)
        steered = any(request[name] for name in _STEERING)
        if request["goal"] and not steered and problem.is_goal(problem.start):
            raise ContractError("that goal holds already, in the present state")
        rival = workspace.backtester.believed()[0]
        self._coverage = Coverage(rival.model.names)
        left = workspace.bars().actions_left

        def begin(leg: Problem, budget: Budget, moves_before: int) -> PlanSearch:
            actions_left = None if left is None else max(left - moves_before, 0)
            return PlanSearch(leg, budget, request["method"], actions_left)

        if not steered:
            return begin(problem, budget, 0)
        subgoals = [expression(rival.model, goal) for goal in request["subgoals"]]
        held = partial(holding, request["movable"]) if request["movable"] else None
        after = [parse_action(text) for text in request["after"]]
        return SteeredSearch(workspace.problem(), problem, begin, subgoals, held, after)

    def _warnings(self, request: Message, report: Message, budget: Budget) -> Message:
        workspace, plan = self._workspace, [parse_action(text) for text in report["plan"]]
        self.close_coverage()
        workspace.allow(request["step_seconds"], "checking the plan's end")
        model = workspace.backtester.believed()[0].model
        warnings = {"ends_dead": bool(model.is_dead(report.pop("end")))}
        seconds = report["step_microseconds"] / 1e6 * (len(workspace.history) + len(plan))
        if time.monotonic() + seconds > budget.deadline + EXTRA_SECONDS:
            return warnings | {"tracing_error": {"message": "step is too slow for the time limit"}}
        if report.get("steered"):
            # A safer plan would not keep to what the player asked for.
            return warnings | trace(workspace, plan, request["step_seconds"])
        caution = Caution(workspace, request["goal"], request["step_seconds"])
        return warnings | caution.review(plan, report["edges"], budget.memory)

    @contextmanager
    def _time_limit(self, step_seconds: float, budget: Budget) -> Iterator[None]:
        self._workspace.allow(budget.deadline - time.monotonic() + step_seconds, "the search")
        try:
            yield
        finally:
            self._workspace.alarm.clear()


def answer_experiment(workspace: Workspace, request: Message) -> Message:
    workspace.allow(request["seconds"] + request["step_seconds"], "the search")
    budget = budget_of(workspace, request["seconds"], request["max_edges"])
    report = find_experiment(workspace.backtester, workspace.history, budget)
    return report | workspace.backtester.standing
