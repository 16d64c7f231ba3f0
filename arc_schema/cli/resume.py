"""The `resume` command."""

import arc_schema
from arc_schema.cli import options as o
from arc_schema.cli.playing import play_and_report


def resume(
    run: o.RunFolder,
    model: o.Model = None,
    config: o.ConfigFile = None,
    games_dir: o.GamesDir = None,
    max_actions: o.MaxActions = None,
    max_cost: o.MaxCost = None,
    ray_address: o.RayAddress = None,
    unconfined: o.Unconfined = False,
    seed: o.Seed = None,
) -> None:
    """Go on with a run that was stopped, or that reached a limit which is now raised."""
    play_and_report(arc_schema.resume, run, **locals())
