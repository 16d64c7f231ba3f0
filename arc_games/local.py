"""A local game outside a run, played from step to step or rebuilt from its timeline."""

from collections.abc import Sequence
from dataclasses import dataclass

from arc_common.processes.blocking import BlockingClient
from arc_common.processes.pool import ProcessFailed
from arc_common.user_code import UserCodeFailed
from arc_games.catalogue import GameSource, local_games
from events.actions import Action
from events.folds.timeline import Timeline
from events.run import match_game
from events.types import ActionRefused, ActionRequested, FrameObserved, Step
from events.values import AS_RECORDED, ActionList, GameInfo

GAME_HANDLER = "arc_games.game_worker:GameHandler"


class Divergence(UserCodeFailed):
    """The game does not do what the log says that it did."""


@dataclass(frozen=True)
class GameHistory:
    """All that is needed to rebuild a local game."""

    source: GameSource
    timeline: tuple[Step, ...]


class LocalGame:
    """It runs in a worker, as it does in a run, so that it draws and orders its sets alike."""

    def __init__(self, source: GameSource, timeline: Sequence[Step] = ()) -> None:
        self._source, self._timeline = source, list(timeline)
        self._worker = BlockingClient(GAME_HANDLER)
        last = self._ask(None, self._history())
        assert isinstance(last, FrameObserved)
        self.last = last

    def act(self, action: Action) -> FrameObserved | ActionRefused:
        outcome = self._ask(ActionRequested(step=self.last.step + 1, action=action), None)
        if isinstance(outcome, FrameObserved):
            self.last = outcome
            self._timeline.append(outcome)
        return outcome

    def _ask(
        self, asked: ActionRequested | None, history: GameHistory | None
    ) -> FrameObserved | ActionRefused:
        try:
            outcome: FrameObserved | ActionRefused | None = self._worker.ask((asked, history))
        except ProcessFailed as failure:
            raise failure.about(f"the game {self._source.info.game_id} failed") from None
        return outcome or self._ask(asked, self._history())

    def _history(self) -> GameHistory:
        return GameHistory(self._source, tuple(self._timeline))


def play_actions(recorded: ActionList, games_dir: str | None) -> tuple[GameInfo, list[Step]]:
    """Play a list of actions under the rules of playback, and return the game and the steps."""
    games = local_games(games_dir)
    source = games[match_game(recorded.game_id, games)]
    play = LocalGame(source)
    episode = Timeline(
        source.info.game_id, world=source.info.world, policy=AS_RECORDED, timeline=[play.last]
    )
    for action in recorded.actions:
        if episode.won:
            break
        if not episode.refusal_of(action) and isinstance(step := play.act(action), FrameObserved):
            episode.timeline.append(step)
    return source.info, episode.timeline
