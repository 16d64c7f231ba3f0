"""The `games` command."""

from typing import Unpack

import arc_schema
from arc_common.terminal import printable
from arc_schema.cli import options as o
from arc_schema.runs.options import SourceOptions


@o.with_flags
def games(config: o.ConfigFile = None, **options: Unpack[SourceOptions]) -> None:
    """List the games that can be played."""
    offered = arc_schema.games(config=config, **options)
    width = max((len(game.game_id) for game in offered), default=0)
    for game in offered:
        baselines = f"{len(game.baselines)} levels, {game.baseline_kind} baseline of "
        told = f"{baselines}{sum(game.baselines)} actions" if game.baselines else "no baseline"
        told = told if game.world.metric == "rhae" else f"scored by {game.world.metric}"
        print(printable(f"{game.game_id:<{width}}  {told}"))
