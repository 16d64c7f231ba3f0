"""Plays local games inside a worker process."""

from arc_games.arc import toolkit  # noqa: F401  Loaded once here, it is shared by all forks.
from arc_games.local import GameHistory, LocalGame
from events.types import ActionRefused, ActionRequested, FrameObserved


class GameHandler:
    def __init__(self) -> None:
        self._games: dict[str, LocalGame] = {}

    async def handle(
        self, episode: str, request: tuple[ActionRequested, GameHistory | None]
    ) -> FrameObserved | ActionRefused | None:
        """Return None where the game must be rebuilt from its history first."""
        asked, history = request
        if history:
            self._games[episode] = LocalGame(history.source, history.timeline)
        game = self._games.get(episode)
        if game and (game.last.step, game.last.action) == (asked.step, asked.action):
            return game.last
        return game.act(asked.action) if game and game.last.step == asked.step - 1 else None

    def forget(self, episode: str) -> None:
        self._games.pop(episode, None)
