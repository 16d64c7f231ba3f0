"""The `run` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import arc_schema
from arc_schema.cli import options as o
from arc_schema.cli.playing import play_and_report


def run(
    games: o.Games = None,
    games_dir: o.GamesDir = None,
    mode: o.Mode = None,
    model: o.Model = None,
    config: o.ConfigFile = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="RUN", help="By default runs/<time>.")
    ] = None,
    max_actions: o.MaxActions = None,
    max_cost: o.MaxCost = None,
    ray_address: o.RayAddress = None,
    unconfined: o.Unconfined = False,
    seed: o.Seed = None,
) -> None:
    """Play games. With no options, the bundled games, by the keyless builtin agent."""
    from arc_schema.runs.playing import fresh_folder

    play_and_report(
        arc_schema.run,
        folder := output or fresh_folder(),
        output=folder,
        games=games,
        games_dir=games_dir,
        mode=mode,
        model=model,
        config=config,
        max_actions=max_actions,
        max_cost=max_cost,
        ray_address=ray_address,
        unconfined=unconfined,
        seed=seed,
    )
