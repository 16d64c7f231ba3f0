"""A local game, played from step to step or rebuilt from its timeline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arc_common.plugins import load_plugin
from arc_common.user_code import UserCodeFailed
from arc_games.catalogue import GameSource, local_games
from arc_games.observations import observed
from arc_games.protocols import Game, Refusal
from events.actions import RESET, Action
from events.folds.timeline import Timeline
from events.run import match_game
from events.types import ActionRefused, FrameObserved, Step
from events.values import AS_RECORDED, ActionList, GameInfo


class Divergence(UserCodeFailed):
    """The game does not do what the log says that it did."""


@dataclass(frozen=True)
class GameHistory:
    """All that is needed to rebuild a local game."""

    source: GameSource
    timeline: tuple[Step, ...]


class LocalGame:
    def __init__(self, source: GameSource, timeline: Sequence[Step] = ()) -> None:
        self._name = f"the game {source.info.game_id}"
        try:
            self._game = _start(source)
            self.last = observed(0, RESET, self._game.opening(), level_before=0)
        except (Exception, SystemExit) as error:
            raise UserCodeFailed.of(error).about(f"{self._name} failed to start") from None
        for recorded in timeline:
            replayed = self.act(recorded.action) if recorded.step else self.last
            if difference := _difference(recorded, replayed):
                raise Divergence(f"the game diverged at step {recorded.step}: {difference}")

    def act(self, action: Action) -> FrameObserved | ActionRefused:
        step = self.last.step + 1
        try:
            self.last = observed(step, action, self._game.act(action), self.last.level)
        except Refusal as refusal:
            return ActionRefused(reason=str(refusal))
        except (Exception, SystemExit) as error:
            raise UserCodeFailed.of(error).about(f"{self._name} failed at step {step}") from None
        return self.last


def _start(source: GameSource) -> Game:
    if source.plugin:
        game: Game = load_plugin(source.plugin).start(source.info.game_id)
        return game
    # The engine is slow to import, and plug-ins and most commands do without it.
    from arc_games.arc.toolkit import ToolkitGame

    return ToolkitGame(source)


def _difference(recorded: Step, replayed: FrameObserved | ActionRefused) -> str | None:
    """Only last frames are compared: an animation may be random."""
    if isinstance(replayed, ActionRefused):
        return f"it refuses {recorded.action}"
    if (recorded.level, recorded.state) != (replayed.level, replayed.state):
        return (
            f"the log has {recorded.level} levels cleared and {recorded.state}, "
            f"the game {replayed.level} and {replayed.state}"
        )
    if isinstance(recorded, FrameObserved) and recorded.frames != replayed.frames:
        cells = np.count_nonzero(recorded.grid != replayed.grid)
        return f"{cells} cells of the frame differ" if cells else None
    return None


def play_actions(recorded: ActionList, games_dir: str | None) -> tuple[GameInfo, list[Step]]:
    """Play a list of actions under the rules of playback, and return the game and the steps."""
    games = local_games(games_dir)
    source = games[match_game(recorded.game_id, games)]
    play = LocalGame(source)
    episode = Timeline(source.info.game_id, policy=AS_RECORDED, timeline=[play.last])
    for action in recorded.actions:
        if episode.won:
            break
        if not episode.refusal_of(action) and isinstance(step := play.act(action), FrameObserved):
            episode.timeline.append(step)
    return source.info, episode.timeline
