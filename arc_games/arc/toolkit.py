"""A game on the ARC toolkit's engine.

It is loaded as the toolkit's own wrapper would load it. That wrapper is not used, because it
swallows a game's exceptions and takes seconds to import.
"""

import inspect
import linecache
from types import ModuleType
from typing import Any

from arcengine import ActionInput, ARCBaseGame, GameAction

from arc_games.catalogue import GameSource
from arc_games.protocols import Observation, Refusal
from events.actions import RESET, RESET_ID, Action


class ToolkitGame:
    def __init__(self, source: GameSource) -> None:
        # A traceback shows the game's lines even on a machine that does not have its file.
        lines = source.code.splitlines(keepends=True)
        linecache.cache[source.file] = (len(source.code), None, lines, source.file)
        module = ModuleType(f"arc_agi_3.{source.info.game_id}")
        exec(compile(source.code, source.file, "exec", dont_inherit=True), vars(module))
        kind = getattr(module, source.class_name, None)
        if not isinstance(kind, type) or not issubclass(kind, ARCBaseGame):
            raise TypeError(f"{source.file} has no class {source.class_name} built on ARCBaseGame")
        takes_seed = "seed" in inspect.signature(kind).parameters
        arguments: dict[str, Any] = {"seed": source.info.seed or 0} if takes_seed else {}
        self._game = kind(**arguments)

    def opening(self) -> Observation:
        return self._perform(RESET)

    def act(self, action: Action) -> Observation:
        # A game may restart its own level, which no frame shows, and RESET would then wipe it.
        if action.id == RESET_ID and self._game._action_count == 0:
            raise Refusal("the level is at its start, and a RESET there would wipe the whole game")
        return self._perform(action)

    def _perform(self, action: Action) -> Observation:
        position = {} if action.x is None else {"x": action.x, "y": action.y}
        given = ActionInput(id=GameAction.from_id(action.id), data=position)
        result: Any = self._game.perform_action(given, raw=True)
        return Observation(
            frames=result.frame,
            level=result.levels_completed,
            state=result.state.name,
            legal=result.available_actions,
            win_levels=result.win_levels,
        )
