"""Notices that a game is no longer the one that a log was played on."""

from collections.abc import Iterable, Mapping

from arc_common.errors import BadInput
from arc_games.catalogue import GameSource
from events.values import GameInfo


def change_in(logged: GameInfo, source: GameSource) -> str | None:
    """Return a sentence if the game has changed. A log that has no digest cannot tell."""
    if not logged.digest or logged.digest == source.info.digest:
        return None
    if "==" in logged.digest:
        now = source.info.digest
        return f"{logged.game_id} was played on {logged.digest}, which has changed to {now}"
    where = source.plugin or source.file
    return f"the source of {logged.game_id} ({where}) has changed since the run played it"


def refuse_changed_games(logged: Iterable[GameInfo], sources: Mapping[str, GameSource]) -> None:
    for game in logged:
        if game.game_id in sources and (change := change_in(game, sources[game.game_id])):
            if "==" in game.digest:
                raise BadInput(f"{change}. Put it back with `pip install {game.digest}`")
            raise BadInput(f"{change}. Put it back, or give --games-dir with the game as it was")
