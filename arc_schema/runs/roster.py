"""The little that the driver knows of a run's episodes. Their events stay in the log."""

from collections.abc import Sequence

from events.endings import Cause
from events.folds.lifecycle import Lifecycle, attempts_at
from events.run import find_episode
from events.values import GameInfo


class Roster:
    """An entry is up to date when its episode is assigned, and again when it has ended."""

    def __init__(self, games: Sequence[GameInfo]) -> None:
        self.episodes: dict[str, Lifecycle] = {}
        self._numbers = {game.game_id: number for number, game in enumerate(games)}

    def add(self, game: GameInfo) -> None:
        self._numbers.setdefault(game.game_id, len(self._numbers))

    def has_game_ended_by(self, *causes: Cause) -> bool:
        """Whether the latest attempt at some game ended with one of these causes."""
        latest = (entry for game_id in self._numbers for entry in self.attempts(game_id)[-1:])
        return any(entry.ending and entry.ending.cause in causes for entry in latest)

    def number_of(self, game: GameInfo) -> int:
        return self._numbers[game.game_id]

    def attempts(self, game_id: str) -> list[Lifecycle]:
        return attempts_at(game_id, self.episodes.values())

    def find(self, name: str) -> Lifecycle:
        return find_episode(name, self.episodes)
