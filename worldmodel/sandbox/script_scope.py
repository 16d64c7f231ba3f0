"""The names that every script finds in its scope: the history, the world model and some helpers."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing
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
from worldmodel.sandbox.held import holding
from worldmodel.sandbox.searching import budget_of
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.planning import LITTLE_PATIENCE, Method, PlanSearch, aimed, solve
from worldmodel.search.steering import Goal, SteeredSearch
from worldmodel.search.workers import Cores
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
        goal: Goal | None = None,
        start: State = None,
        method: Method = "auto",
        seconds: float = 20,
        subgoals: Sequence[Goal] = (),
        movable: Sequence[str] = (),
        after: Sequence[Any] = (),
    ) -> list[str] | None:
        level = workspace.problem() if start is None else replace(workspace.problem(), start=start)
        problem = level if goal is None else aimed(level, goal)
        budget = budget_of(workspace, seconds, None)
        if subgoals or movable or after:
            if isinstance(after, str) or not all(map(callable, subgoals)):
                raise TypeError("search takes actions as `after`, and functions as `subgoals`")
            names = [movable] if isinstance(movable, str) else movable
            steered = SteeredSearch(
                level,
                problem,
                lambda leg, part, *_: PlanSearch(leg, part, method),
                subgoals,
                partial(holding, names) if movable else None,
                [workspace.action(action) for action in after],
            )
            with closing(steered):
                report = steered.run(budget, Cores(), LITTLE_PATIENCE)
        else:
            report = solve(problem, budget, method)
        for error in report["errors"]:
            print(f"search: {error['count']} × {error['message']}, line {error['line']}")
        if report["outcome"] != "found":
            print(f"search: {report['outcome']} after {report['states']} states")
            if subgoals:
                reached = f"{report['subgoals_reached']} of {len(subgoals)} subgoals"
                print(f"search: it reached {reached}, by {report['partial_plan']}")
        plan: list[str] | None = report.get("plan")
        return plan

    scope = {"model": SimpleNamespace(**rival.model.names), "state": rival.state}
    scope |= {"simulate": simulate, "search": search}
    if "states" in mentioned:
        threaded = thread(workspace.backtester.program, rival, workspace.history)
        scope["states"] = [state for _, state in threaded]
    return scope
