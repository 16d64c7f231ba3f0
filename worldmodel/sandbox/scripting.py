"""Runs the agent's analysis, with the history, the model and some helpers in scope."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from worldmodel import perception
from worldmodel.backtest import thread
from worldmodel.contract import Action, State, as_action
from worldmodel.faults import SCRIPT_FILE, ContractError, compile_source, describe
from worldmodel.sandbox.searching import budget_of
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.planning import Method, aimed, solve

_MOST_PLANS, _LONGEST_PLAN = 8, 1000


def run_script(workspace: Workspace, request: Message) -> Message:
    """As in a notebook, the value of a last expression is printed."""
    source, seconds = request["code"], request["seconds"]
    code = compile_source(source, SCRIPT_FILE)
    workspace.alarm.set(seconds, f"the script ran for over {seconds:g} s")
    plans: list[list[str]] = []

    def store_plan(actions: Iterable[Any]) -> None:
        plan = [str(as_action(action)) for action in actions]
        if not 0 < len(plan) <= _LONGEST_PLAN or len(plans) >= _MOST_PLANS:
            raise ValueError(f"store up to {_MOST_PLANS} plans, of 1 to {_LONGEST_PLAN} actions")
        plans.append(plan)

    scope = _scope(workspace, wants_states="states" in source) | {"store_plan": store_plan}
    tree = ast.parse(source)
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        exec(compile(ast.Module(tree.body[:-1], []), SCRIPT_FILE, "exec"), scope)
        if (
            value := eval(compile(ast.Expression(last.value), SCRIPT_FILE, "eval"), scope)
        ) is not None:
            print(value)
    else:
        exec(code, scope)
    return {"plans": [{"actions": plan, "forecast": _forecast(workspace, plan)} for plan in plans]}


def _forecast(workspace: Workspace, plan: list[str]) -> str:
    """What the model makes of a plan that it did not find itself."""
    try:
        problem = workspace.problem()
        state = problem.start
        for number, action in enumerate(plan, 1):
            state = problem.step(state, as_action(action))
            if (cleared := problem.is_goal(state)) or problem.is_dead(state):
                return f"{'clears the level' if cleared else 'dies'} at action {number}"
    except Exception as error:
        return f"cannot be simulated: {describe(error)['message']}"
    return "does not clear the level"


def _scope(workspace: Workspace, wants_states: bool) -> dict[str, Any]:
    np.set_printoptions(linewidth=200, legacy="1.25")
    grids = (step.grid for step in reversed(workspace.history) if step.grid is not None)
    scope: dict[str, Any] = {name: getattr(perception, name) for name in perception.__all__}
    scope |= {"__name__": "__main__", "np": np, "Action": Action}
    scope |= {"timeline": workspace.history, "grid": next(grids).copy()}
    try:
        rival = workspace.backtester.survivors[0]
    except ContractError:
        return scope | {"model": None}

    def simulate(actions: Iterable[Any], start: State = None) -> list[State]:
        states = [workspace.problem().start if start is None else start]
        for action in actions:
            states.append(rival.model.step(states[-1], as_action(action)))
        return states[1:]

    def search(
        goal: Callable[[State], Any] | None = None,
        start: State = None,
        method: Method = "auto",
        seconds: float = 20,
    ) -> list[str] | None:
        problem = workspace.problem() if goal is None else aimed(workspace.problem(), goal)
        problem = problem if start is None else replace(problem, start=start)
        report = solve(problem, budget_of(workspace, seconds, None), method)
        for error in report["errors"]:
            print(f"search: {error['count']} × {error['message']}, line {error['line']}")
        if report["outcome"] != "found":
            print(f"search: {report['outcome']} after {report['states']} states")
        plan: list[str] | None = report.get("plan")
        return plan

    scope |= {"model": SimpleNamespace(**rival.model.names), "state": rival.state}
    scope |= {"simulate": simulate, "search": search}
    if wants_states:
        threaded = thread(workspace.backtester.program, rival, workspace.history)
        scope["states"] = [state for _, state in threaded]
    return scope
