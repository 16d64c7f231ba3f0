"""Answers a sandbox's requests for plans and experiments."""

import time
from dataclasses import replace

from worldmodel.contract import SECONDS_PER_STEP, Action, as_action
from worldmodel.faults import ContractError, describe
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.experiment import find_experiment
from worldmodel.search.planning import solve
from worldmodel.search.problem import Budget
from worldmodel.search.untested import first_untested

_SEARCH_SHARE_OF_MEMORY = 0.85


def budget_of(workspace: Workspace, seconds: float, max_edges: int | None) -> Budget:
    memory = workspace.memory_bytes * _SEARCH_SHARE_OF_MEMORY
    return Budget(time.monotonic() + seconds, max_edges or float("inf"), memory)


def answer_search(workspace: Workspace, request: Message) -> Message:
    workspace.allow(request["seconds"] + request["step_seconds"], "the search")
    problem = workspace.problem(request["goal"], request["heuristic"])
    if not request["use_heuristic"]:
        problem = replace(problem, heuristic=None)
    if request["goal"] and problem.is_goal(problem.start):
        raise ContractError("that goal holds already, in the present state")
    budget = budget_of(workspace, request["seconds"], request["max_edges"])
    report = solve(problem, budget, request["method"], request["workers"])
    backtester = workspace.backtester
    if report["outcome"] == "found":
        rival, plan = backtester.believed()[0], [as_action(text) for text in report["plan"]]
        report["ends_dead"] = bool(rival.model.is_dead(report.pop("end")))
        report |= _trace(workspace, plan, request["step_seconds"])
    return report | {"certified": backtester.certified}


def _trace(workspace: Workspace, plan: list[Action], step_seconds: float) -> Message:
    """Look for the plan's first untested branch. If that fails, the plan is still good."""
    backtester, history = workspace.backtester, workspace.history
    workspace.allow(step_seconds + SECONDS_PER_STEP * len(history), "tracing")
    try:
        rival = backtester.believed()[0]
        return {"untested": first_untested(backtester.program, rival, history, plan)}
    except BaseException as error:
        return {"tracing_error": describe(error)}


def answer_experiment(workspace: Workspace, request: Message) -> Message:
    workspace.allow(request["seconds"] + request["step_seconds"], "the search")
    budget = budget_of(workspace, request["seconds"], request["max_edges"])
    report = find_experiment(workspace.backtester.believed(), workspace.history[-1], budget)
    return report | {"certified": workspace.backtester.certified}
