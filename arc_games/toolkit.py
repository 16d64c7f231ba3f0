"""A game on the ARC toolkit's engine."""

import logging
import tempfile
from pathlib import Path
from typing import Any

from arc_agi.local_wrapper import LocalEnvironmentWrapper
from arc_agi.models import EnvironmentInfo
from arcengine import GameAction

from arc_games.catalogue import GameSource
from arc_games.protocols import Observation, Refusal
from events.actions import RESET_ID, Action


class _Complaints(logging.Handler):
    """The toolkit swallows a game's exceptions, and only logs them."""

    last = "the game gave no frame"

    def emit(self, record: logging.LogRecord) -> None:
        self.last = record.getMessage()


class ToolkitGame:
    """Built on the wrapper alone: `Arcade` would look for keys and services."""

    def __init__(self, source: GameSource) -> None:
        self._complaints = _Complaints(logging.ERROR)
        logger = logging.Logger(source.info.game_id)
        logger.addHandler(self._complaints)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, f"{source.class_name.lower()}.py").write_text(source.code, "utf-8")
            info = EnvironmentInfo(
                game_id=source.info.game_id, class_name=source.class_name, local_dir=folder
            )
            self._wrapper = LocalEnvironmentWrapper(info, logger, scorecard_id="")
        if self._wrapper._game is None:
            raise RuntimeError(self._complaints.last)

    def opening(self) -> Observation:
        return self._observation(self._wrapper.observation_space)

    def act(self, action: Action) -> Observation:
        game = self._wrapper._game
        # A game may restart its own level, which no frame shows; RESET would then wipe it.
        if action.id == RESET_ID and game is not None and game._action_count == 0:
            raise Refusal("the level is at its start, and a RESET there would wipe the whole game")
        position = {} if action.x is None else {"x": action.x, "y": action.y}
        return self._observation(self._wrapper.step(GameAction.from_id(action.id), data=position))

    def _observation(self, response: Any) -> Observation:
        if response is None or not len(response.frame):
            raise RuntimeError(self._complaints.last)
        return Observation(
            frames=response.frame,
            level=response.levels_completed,
            state=response.state.name,
            legal=response.available_actions,
            win_levels=response.win_levels,
        )
