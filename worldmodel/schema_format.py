"""The adapter for world models in Schema's own format."""

import ast
import copy
import inspect
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from events.actions import Action
from worldmodel.contract import Grid, WorldModel
from worldmodel.keys import state_digest

Names = dict[str, Any]
Question = Callable[["_State"], Any]


@dataclass(frozen=True, slots=True)
class _Level:
    """The module as run for one level, since its top level may read ENTRY_GRID."""

    names: Names
    has_state: bool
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
    """The functions that a contract requires decide. Any other name may be a helper's."""
    functions = {
        node.name: _parameters(node.args) for node in tree.body if isinstance(node, ast.FunctionDef)
    }
    if _keeps_state(functions):
        return True
    step = functions.get("step", [])
    # A step with optional x and y fits both contracts. It is ours if it takes what ground gives.
    grounded = step[:1] == ["state"] and functions.get("ground") == ["grid", "level"]
    return "x" in step[2:] and not grounded


def _parameters(arguments: ast.arguments) -> list[str]:
    named = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    return [argument.arg for argument in named]


def _keeps_state(functions: dict[str, list[str]]) -> bool:
    """Beside a `step`, a `predict` that does not take (state, grid, action) is a helper."""
    if "init_state" not in functions or "predict" not in functions:
        return False
    return "step" not in functions or len(functions["predict"]) >= 3


def adapt(run_module: Callable[[Names], Names]) -> WorldModel:
    names: Names = {}

    def ground(grid: Grid, level: int) -> _State:
        module = run_module({"np": np, "ENTRY_GRID": grid.tolist(), "CURRENT_LEVEL": level})
        names.update(module)
        has_state = _has_state(module)
        memory = module["init_state"](grid.tolist()) if has_state else None
        questions = (
            _question(module, "is_win_condition", "is_goal"),
            _question(module, "is_bfs_goal", "is_goal", "is_win_condition"),
            _question(module, "bfs_heuristic"),
        )
        return _State(_Level(module, has_state, *questions), grid, memory, {})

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
    required = (name for name in ("init_state", "predict", "step") if callable(module.get(name)))
    return _keeps_state({name: [*inspect.signature(module[name]).parameters] for name in required})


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
    if state.level.has_state:
        grid, info, memory = module["predict"](copy.deepcopy(state.memory), *arguments, **position)
    else:
        grid = module["step"](*arguments, **position)
        if isinstance(grid, tuple) and len(grid) == 2:
            grid, info = grid
    return _State(state.level, np.array(grid, dtype=state.grid.dtype), memory, info)


def _is_goal(state: _State) -> bool:
    if state.info is not None:
        return bool(state.info.get("level_up") or state.info.get("win"))
    return bool(state.level.wins and state.level.wins(state))


def _is_search_goal(state: _State) -> bool:
    return _is_goal(state) or bool(state.level.search_goal and state.level.search_goal(state))


def _key(state: _State) -> Hashable:
    return state_digest((state.grid, state.memory))
