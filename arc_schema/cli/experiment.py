"""The `experiment` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Argument, Exit, Option

import arc_schema
from arc_common.terminal import printable
from arc_schema.cli import options as o
from arc_schema.cli.playing import INTERRUPTED, stoppable
from arc_schema.runs.options import ExperimentOptions

if TYPE_CHECKING:
    from arc_schema.runs.experiments.preview import Preview


@o.with_flags
def experiment(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="A TOML file with [arms.NAME] tables, or the name ablation."),
    ],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="By default runs/<FILE's name>.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the work and estimate its cost, and play nothing.")
    ] = False,
    as_json: o.AsJson = False,
    **options: Unpack[ExperimentOptions],
) -> None:
    """Play several configs on the same games, and compare them. Give it again to finish."""
    folder = output or Path("runs", file.stem)
    if not dry_run:
        _play(file, folder, options, as_json)
        return
    preview = arc_schema.preview_experiment(file, folder, **options)
    if as_json:
        print(printable(preview.model_dump_json(indent=2)))
    else:
        _print_preview(preview)


def _play(file: Path, folder: Path, options: ExperimentOptions, as_json: bool) -> None:
    from arc_schema.cli.progress import progress
    from arc_schema.reports.comparison_tables import print_comparison

    with stoppable(folder), progress() as show:
        comparison = arc_schema.experiment(file, folder, progress=show, **options)
    if as_json:
        print(printable(comparison.model_dump_json(indent=2)))
    else:
        print_comparison(comparison)
    # A player's failure has a score, but it is a fault all the same, and can be gone on from.
    left = {p.status for p in comparison.plays if not p.finished or p.status == "player failed"}
    advice = f"arc-schema view {folder}"
    if left - {"damaged"}:
        advice = "give the same command again"
        advice += ", with a higher cost limit" if "out of money" in left else ""
    print(f"Experiment: {folder}\nNext: {advice}", file=sys.stderr if as_json else sys.stdout)
    if "cancelled" in left or left & {"fault", "player failed", "damaged"}:
        raise Exit(INTERRUPTED if "cancelled" in left else 1)


def _print_preview(preview: "Preview") -> None:
    from arc_schema.reports.table_printer import dollars, print_table

    rows = [
        {
            "Run": run.name,
            "Model": run.model,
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
    print_table([*rows, total], numeric=list(rows[0])[2:])
    games = dict.fromkeys(game for run in preview.runs for game in run.games)
    for line in (f"Games: {', '.join(games)}.", *preview.notes, "Nothing was played."):
        print(printable(line))
