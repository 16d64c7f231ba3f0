"""The command that plays an experiment."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import arc_schema
from arc_schema.cli import options as o
from arc_schema.cli.playing import INTERRUPTED

if TYPE_CHECKING:
    from arc_schema.runs.experiments.preview import Preview


def experiment(
    file: Annotated[Path, Argument(metavar="FILE", help="A TOML file with [arms.NAME] tables.")],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="By default runs/<FILE's name>.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the work and estimate its cost, and play nothing.")
    ] = False,
    trials: Annotated[int | None, Option(metavar="N", help="Runs of each arm.")] = None,
    games: o.Games = None,
    games_dir: o.GamesDir = None,
    mode: o.Mode = None,
    model: o.Model = None,
    max_actions: o.MaxActions = None,
    max_cost: Annotated[float | None, Option(metavar="USD", help="For all runs together.")] = None,
    ray_address: o.RayAddress = None,
    unconfined: o.Unconfined = False,
    seed: o.Seed = None,
    as_json: o.AsJson = False,
) -> None:
    """Play several configs on the same games, and compare them. Give it again to finish."""
    flags = dict(locals())
    for name in ("file", "output", "dry_run", "as_json"):
        del flags[name]
    folder = output or Path("runs", file.stem)
    if not dry_run:
        _play(file, folder, flags, as_json)
    elif as_json:
        print(arc_schema.preview_experiment(file, folder, **flags).model_dump_json(indent=2))
    else:
        _print_preview(arc_schema.preview_experiment(file, folder, **flags))


def _play(file: Path, folder: Path, flags: dict[str, Any], as_json: bool) -> None:
    from arc_schema.cli.progress import progress
    from arc_schema.reports.comparison_tables import print_comparison

    with progress() as show:
        comparison = arc_schema.experiment(file, folder, progress=show, **flags)
    if as_json:
        print(comparison.model_dump_json(indent=2))
    else:
        print_comparison(comparison)
    left = {play.status for play in comparison.plays if not play.finished}
    advice = f"arc-schema view {folder}"
    if left - {"damaged"}:
        advice = "give the same command again"
        advice += ", with a higher cost limit" if "out of money" in left else ""
    print(f"Experiment: {folder}\nNext: {advice}", file=sys.stderr if as_json else sys.stdout)
    if "cancelled" in left or left & {"fault", "damaged"}:
        raise Exit(INTERRUPTED if "cancelled" in left else 1)


def _print_preview(preview: "Preview") -> None:
    from arc_schema.reports.cells import printable
    from arc_schema.reports.tables import dollars, print_plain

    rows = [
        {
            "Run": run.name,
            "Model": printable(run.model),
            "Seed": str(run.seed),
            "Games": f"{len(run.games):,}",
            "To play": f"{run.left:,}",
            "Spent": dollars(run.spent),
            "Estimate": dollars(run.estimate),
        }
        for run in preview.runs
    ]
    total = {
        "Run": "Total",
        "Games": f"{sum(len(run.games) for run in preview.runs):,}",
        "To play": f"{preview.left:,}",
        "Spent": dollars(preview.spent),
        "Estimate": dollars(preview.estimate),
    }
    print_plain([*rows, total], numeric=list(rows[0])[2:])
    games = dict.fromkeys(game for run in preview.runs for game in run.games)
    for line in (f"Games: {', '.join(games)}.", *preview.notes, "Nothing was played."):
        print(printable(line))
