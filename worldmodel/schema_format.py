"""The adapter for world models in Schema's own format."""

import ast
import copy
import inspect
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from worldmodel.contract import Action, Grid, WorldModel
from worldmodel.digests import state_digest

Names = dict[str, Any]
Question = Callable[["_State"], Any]


@dataclass(frozen=True, slots=True)
class _Level:
    """The module as run for one level, since its top level may read ENTRY_GRID."""

    names: Names
    wins: Question | None
    search_goal: Question | None
    heuristic: Question | None


@dataclass(frozen=True, slots=True)
class _State:
    level: _Level
    grid: Grid
    memory: Any
    info: dict[str, Any] | None


def is_used_by(tree: ast.Module) -> bool:
    functions = {node.name: node.args for node in tree.body if isinstance(node, ast.FunctionDef)}
    if "ground" in functions or "render" in functions:
        return False
    if "predict" in functions and "init_state" in functions:
        return True
    step = functions.get("step")
    return step is not None and "x" in [arg.arg for arg in step.args[2:] + step.kwonlyargs]


def adapt(run_module: Callable[[Names], Names]) -> WorldModel:
    names: Names = {}

    def ground(grid: Grid, level: int) -> _State:
        module = run_module({"np": np, "ENTRY_GRID": grid.tolist(), "CURRENT_LEVEL": level})
        names.update(module)
        memory = module["init_state"](grid.tolist()) if _has_state(module) else None
        questions = (
            _question(module, "is_win_condition", "is_goal"),
            _question(module, "is_bfs_goal", "is_goal", "is_win_condition"),
            _question(module, "bfs_heuristic"),
        )
        return _State(_Level(module, *questions), grid, memory, {})

    return WorldModel(
        names,
        step=_step,
        ground=ground,
        render=lambda state: state.grid,
        is_goal=_is_goal,
        is_dead=lambda state: bool(state.info and state.info.get("dead")),
        # Schema's backtest feeds the real previous grid to each step.
        observe=lambda state, frames: replace(state, grid=frames[-1]),
        key=_key,
        search_goal=_is_search_goal,
        own_heuristic=lambda state: state.level.heuristic,
    )


def _has_state(module: Names) -> bool:
    return "predict" in module and "init_state" in module


def _question(module: Names, *candidates: str) -> Question | None:
    """The first that is defined. Each takes (grid) or (state, grid)."""
    function = next((module[name] for name in candidates if callable(module.get(name))), None)
    if function is None:
        return None
    parameters = inspect.signature(function).parameters.values()
    required = sum(parameter.default is parameter.empty for parameter in parameters)
    if required >= 2 or (len(parameters) >= 2 and _has_state(module)):
        return lambda state: function(state.memory, state.grid.tolist())
    return lambda state: function(state.grid.tolist())


def _step(state: _State, action: Action) -> _State:
    # Schema's models may change their arguments, so they get copies.
    module, arguments = state.level.names, (state.grid.tolist(), action.id)
    position = {"x": action.x, "y": action.y}
    memory = info = None
    if _has_state(module):
        grid, info, memory = module["predict"](copy.deepcopy(state.memory), *arguments, **position)
    else:
        grid = module["step"](*arguments, **position)
        if isinstance(grid, tuple) and len(grid) == 2:
            grid, info = grid
    return _State(state.level, np.array(grid, dtype=np.int8), memory, info)


def _is_goal(state: _State) -> bool:
    if state.info is not None:
        return bool(state.info.get("level_up") or state.info.get("win"))
    return bool(state.level.wins and state.level.wins(state))


def _is_search_goal(state: _State) -> bool:
    return _is_goal(state) or bool(state.level.search_goal and state.level.search_goal(state))


def _key(state: _State) -> Hashable:
    return state_digest((state.grid, state.memory), by_attributes=True)
