"""Writes a folder of generated games."""

from collections.abc import Callable
from pathlib import Path

from arc_common.errors import BadInput
from arc_common.outputs import staged
from arc_games.generator.design.games import design_game
from arc_games.generator.design.tiers import TIERS
from arc_games.generator.folders import write_game
from events.values import GameInfo

MOST_GAMES = 10_000


def generate(
    output: str | Path,
    *,
    count: int = 10,
    seed: int = 0,
    tier: str = "medium",
    on_game: Callable[[GameInfo], object] | None = None,
) -> list[GameInfo]:
    """Write `count` games and their solutions into a new or empty folder, all of them or none.

    The same arguments give the same bytes. `on_game` is called as each game is finished.
    """
    folder = Path(output)
    if tier not in TIERS:
        raise BadInput(f"unknown tier {tier!r}; there are: {', '.join(TIERS)}")
    if not 1 <= count <= MOST_GAMES:
        raise BadInput(f"the count must be from 1 to {MOST_GAMES:,}, not {count}")
    if held := next(folder.glob("*"), None):
        raise BadInput(
            f"{folder} already holds files, such as {held.name}; name a new or empty folder"
        )
    games = []
    with staged(folder) as scratch:
        for number in range(count):
            games.append(write_game(design_game(tier, seed, number), scratch))
            if on_game:
                on_game(games[-1])
    return games
