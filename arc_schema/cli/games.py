"""The `games` command."""

import arc_schema
from arc_schema.cli import options as o


def games(games_dir: o.GamesDir = None, mode: o.Mode = None, config: o.ConfigFile = None) -> None:
    """List the games that can be played."""
    offered = arc_schema.games(games_dir=games_dir, mode=mode, config=config)
    width = max((len(game.game_id) for game in offered), default=0)
    for game in offered:
        baselines = f"{len(game.baselines)} levels, {game.baseline_kind} baseline of "
        told = f"{baselines}{sum(game.baselines)} actions" if game.baselines else "no baseline"
        print(f"{game.game_id:<{width}}  {told}")
