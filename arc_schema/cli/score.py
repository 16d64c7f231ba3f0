"""The `score` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arc_common.errors import BadInput
from arc_common.terminal import printable
from arc_schema.cli import options as o


def score(
    sources: Annotated[
        list[Path], Argument(metavar="RUN|FILE...", help="Runs, recordings, scorecards or plays.")
    ],
    baselines: o.BaselinesFile = None,
    rules: o.RuleSet = "current",
    games_dir: o.GamesFolder = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print a row per level.")] = False,
) -> None:
    """Score runs, recordings or scorecards."""
    from arc_schema.reports import scores

    if as_json and as_csv:
        raise BadInput("give --json or --csv, not both")
    report = scores.score(*sources, rules=rules, baselines=baselines, games_dir=games_dir)
    if as_json:
        print(printable(report.model_dump_json(indent=2)))
        return
    from arc_schema.reports.score_tables import print_csv, print_report

    (print_csv if as_csv else print_report)(report)
