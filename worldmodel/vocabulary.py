"""Lets a world model use its world's own words: the names of actions, glyphs and messages."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from events.actions import Action
from events.worlds import World
from worldmodel.abstaining import UNKNOWN, one_of
from worldmodel.board import adapter
from worldmodel.board.cells import MOVES, Cell
from worldmodel.contract import State, WorldModel, as_action, is_arc
from worldmodel.perception.text import glyph_rows, grid_of
from worldmodel.present import Present

# In the order of `MOVES`. With fewer than all four, "left" and "right" may well be turns.
_WAYS = (("up", "down", "left", "right"), ("north", "south", "west", "east"))
_ACTIONS_KEPT = 2**16


class NamedAction(Action):
    name: str


def predefined(present: Present) -> dict[str, Any]:
    """The names that a world model and its helpers find in their scope."""
    return adapter.predefined() | {
        "MOVES": moves_of(present.world),
        "GLYPHS": present.glyphs,
        "lines": lambda grid: glyph_rows(grid, present.world.glyphs),
        "UNKNOWN": UNKNOWN,
        "one_of": one_of,
    }


def moves_of(world: World) -> dict[int, Cell]:
    """By id, the way of each action that is named after one."""
    if is_arc(world):
        return dict(MOVES)
    ids = {world.name_of(number).casefold().removeprefix("move_"): number for number in world.ids}
    names = next((names for names in _WAYS if ids.keys() >= set(names)), ())
    return {ids[name]: way for name, way in zip(names, MOVES.values(), strict=False)}


def adapt(model: WorldModel, present: Present) -> WorldModel:
    """Its actions have a `name`, `render` may give text, and it may ask for the `message`."""
    world = present.world

    @lru_cache(_ACTIONS_KEPT)
    def named(action: Any) -> Action:
        found = NamedAction(*as_action(action, world))
        found.name = world.name_of(found.id)
        return found

    def render(state: State) -> Any:
        picture = model.render(state)
        rows = isinstance(picture, list | tuple) and picture and isinstance(picture[0], str)
        is_text = rows or isinstance(picture, str)
        return grid_of(picture, present.world.glyphs) if is_text else picture

    def of_step(function: Callable[..., Any]) -> Callable[[State, Action, State], Any]:
        return lambda before, action, after: function(before, named(action), after)

    def with_message(function: Callable[..., State]) -> Callable[[Any, Any], State]:
        if "message" not in inspect.signature(function).parameters:
            return function
        return lambda first, second: function(first, second, message=present.message)

    step, offer = model.step, model.actions
    return replace(
        model,
        step=lambda state, action: step(state, named(action)),
        actions=(lambda state: [named(action) for action in offer(state)]) if offer else None,
        render=render,
        ground=with_message(model.ground),
        observe=with_message(model.observe) if model.observe else None,
        reward=of_step(model.reward) if model.reward else None,
        message=of_step(model.message) if model.message else None,
    )
