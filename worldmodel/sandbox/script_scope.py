"""The names that every script finds in its scope: the history, the world model and some helpers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from events.actions import Action
from worldmodel import perception
from worldmodel.backtest import thread
from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.faults import ContractError
from worldmodel.sandbox.searching import budget_of
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.planning import Method, aimed, solve
from worldmodel.vocabulary import predefined

_OF_THE_MODEL = frozenset({"model", "state", "states", "simulate", "search", "store_plan"})


def needs_model(code: str) -> bool:
    return not _OF_THE_MODEL.isdisjoint(re.findall(r"\w+", code))


def history_names(workspace: Workspace) -> dict[str, Any]:
    np.set_printoptions(linewidth=200, legacy="1.25")
    grids = (step.grid for step in reversed(workspace.history) if step.grid is not None)
    scope: dict[str, Any] = {name: getattr(perception, name) for name in perception.__all__}
    scope |= {"__name__": "__main__", "np": np, "Action": Action, "read_board": workspace.board}
    glyphs, names = workspace.world.glyphs, predefined(workspace.helpers.present)
    scope |= {name: partial(scope[name], glyphs=glyphs) for name in ("show", "changes")}
    scope |= {name: names[name] for name in ("GLYPHS", "lines")}
    return scope | {"timeline": list(workspace.history), "grid": next(grids).copy()}


def world_model_names(workspace: Workspace, mentioned: set[str]) -> dict[str, Any]:
    """Names that take time to make are provided only if the script has `mentioned` them."""
    if workspace.on_learned_rules and mentioned.isdisjoint(_OF_THE_MODEL):
        return {}
    try:
        rival = workspace.backtester.survivors[0]
    except ContractError:
        return {"model": None}

    def simulate(actions: Iterable[Any], start: State = None) -> list[State]:
        states = [workspace.problem().start if start is None else start]
        for action in actions:
            after = rival.model.step(states[-1], workspace.action(action))
            if isinstance(after, Unknown):
                print(f"simulate: stopped at action {len(states)}. {after}")
                break
            states.append(after)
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

    scope = {"model": SimpleNamespace(**rival.model.names), "state": rival.state}
    scope |= {"simulate": simulate, "search": search}
    if "states" in mentioned:
        threaded = thread(workspace.backtester.program, rival, workspace.history)
        scope["states"] = [state for _, state in threaded]
    return scope
