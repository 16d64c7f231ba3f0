"""Plays local games inside a worker process, which is the only place where their code runs."""

import os
import traceback
from collections.abc import Sequence
from functools import cache

import numpy as np

from arc_common.credentials import without_credentials
from arc_common.user_code import UserCodeFailed
from arc_games.arc.toolkit import ToolkitGame
from arc_games.catalogue import GameSource
from arc_games.draws import Draws, States, living_generators, replace_entropy
from arc_games.environments import load_environment, start_game
from arc_games.local import Divergence, GameHistory
from arc_games.observations import Observer
from arc_games.protocols import Game, Refusal
from events.actions import RESET, Action
from events.types import ActionRefused, ActionRequested, FrameObserved, Step


class GameHandler:
    def __init__(self) -> None:
        self._games: dict[str, _RunningGame] = {}
        replace_entropy()

    async def handle(
        self, episode: str, request: tuple[ActionRequested | None, GameHistory | None]
    ) -> FrameObserved | ActionRefused | None:
        """Return None where the game must be rebuilt from its history first."""
        asked, history = request
        if history:
            self.forget(episode)
            self._games[episode] = _RunningGame(history.source)
            try:
                self._games[episode].rebuild(history.timeline)
            except UserCodeFailed:
                self.forget(episode)
                raise
        if not (game := self._games.get(episode)):
            return None
        if not asked or (game.last.step, game.last.action) == (asked.step, asked.action):
            return game.last
        return game.act(asked.action) if game.last.step == asked.step - 1 else None

    def forget(self, episode: str) -> None:
        if game := self._games.pop(episode, None):
            game.close()


class _RunningGame:
    def __init__(self, source: GameSource) -> None:
        self._source, self._name = source, f"the game {source.info.game_id}"
        self._observer = Observer(source.info.world)

    def rebuild(self, timeline: Sequence[Step]) -> None:
        source = self._source
        try:
            shared = _load_once(source.plugin) if source.plugin else {}
            self._draws = Draws(f"{source.info.base_id} {source.seed_in_force}", shared)
            with self._draws.turn():
                self._game = _start(source)
                self.last = self._observer.observed(0, RESET, self._game.opening())
        except (Exception, SystemExit) as error:
            raise UserCodeFailed.of(error).about(f"{self._name} failed to start") from None
        for recorded in timeline:
            replayed = self.act(recorded.action) if recorded.step else self.last
            if difference := _difference(recorded, replayed):
                raise Divergence(f"the game diverged at step {recorded.step}: {difference}")

    def act(self, action: Action) -> FrameObserved | ActionRefused:
        step = self.last.step + 1
        try:
            with self._draws.turn():
                self.last = self._observer.observed(step, action, self._game.act(action))
        except Refusal as refusal:
            return ActionRefused(reason=str(refusal))
        except (Exception, SystemExit) as error:
            raise UserCodeFailed.of(error).about(f"{self._name} failed at step {step}") from None
        return self.last

    def close(self) -> None:
        """The episode is over, so a failure here is only shown. It must not end other games."""
        try:
            if close := getattr(getattr(self, "_game", None), "close", None):
                close()
        except (Exception, SystemExit):
            traceback.print_exc()


@cache
def _load_once(plugin: str) -> States:
    """Its modules serve every game here, so what they draw as they load belongs to no game."""
    with Draws(plugin, {}).turn():
        load_environment(plugin)
    return living_generators()


def _start(source: GameSource) -> Game:
    if source.plugin:
        return start_game(source.plugin, source)
    # A toolkit game may have been downloaded, and has no use for the user's keys.
    for name in os.environ.keys() - without_credentials(os.environ).keys():
        del os.environ[name]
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
    if not isinstance(recorded, FrameObserved):
        return None
    if (recorded.reward, recorded.message) != (replayed.reward, replayed.message):
        return "the reward or the message differs"
    if recorded.frames == replayed.frames:
        return None
    if recorded.grid.shape != replayed.grid.shape:
        return "the frame has another shape"
    cells = np.count_nonzero(recorded.grid != replayed.grid)
    return f"{cells} cells of the frame differ" if cells else None
