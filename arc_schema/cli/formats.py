"""The commands that read logs and files: score, import, export and view."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from arc_common.errors import BadInput

BaselinesFile = Annotated[
    Path | None,
    Option(
        "--baselines",
        metavar="FILE",
        help="Actions per level: JSON by game id, or CSV with game_id, level1, level2 and so on.",
    ),
]
RuleSet = Annotated[
    Literal["current", "launch"], Option(help="launch caps a level at 1.0, not 1.15.")
]
GamesFolder = Annotated[
    Path | None,
    Option(
        "--games-dir",
        metavar="DIR",
        help="The games, for their baselines and to play files that hold only actions.",
    ),
]


def score(
    sources: Annotated[
        list[Path], Argument(metavar="RUN|FILE...", help="Runs, recordings, scorecards or plays.")
    ],
    baselines: BaselinesFile = None,
    rules: RuleSet = "current",
    games_dir: GamesFolder = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print a row per level.")] = False,
) -> None:
    """Score runs, recordings or scorecards."""
    from arc_schema import scores

    if as_json and as_csv:
        raise BadInput("give --json or --csv, not both")
    report = scores.score(*sources, rules=rules, baselines=baselines, games_dir=games_dir)
    if as_json:
        print(report.model_dump_json(indent=2))
        return
    from arc_schema.tables import print_csv, print_report

    (print_csv if as_csv else print_report)(report)


def import_(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Recordings, run files, Schema traces or our events."),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="RUN", help="The new run's folder.")],
    baselines: BaselinesFile = None,
    games_dir: GamesFolder = None,
) -> None:
    """Make a run from files, to view, score or export."""
    from arc_schema import scores
    from arc_schema.importing import import_files
    from arc_schema.tables import print_report

    print_report(scores.score(import_files(files, output, baselines, games_dir)))


def export(
    runs: Annotated[
        list[Path], Argument(metavar="RUN...", help="A run. For tables, any runs or experiments.")
    ],
    format: Annotated[
        Literal["recording", "events", "scorecard", "csv", "parquet"],
        Option("--format", help="What to write."),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Where to write it.")],
) -> None:
    """Write a run as official recordings, JSON Lines of events, a scorecard, or tables."""
    from arc_schema import exporting

    print(*exporting.export(runs, format, output), sep="\n")


def view(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or an experiment's.")],
    compare: Annotated[
        Path | None, Option(metavar="RUN2", help="A second run, to compare game by game.")
    ] = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="On 127.0.0.1. By default 7676, or a free one if taken."),
    ] = None,
    static: Annotated[
        Path | None, Option(metavar="DIR", help="Write pages that open from disk; serve nothing.")
    ] = None,
) -> None:
    """Watch a run or an experiment in the browser, live or finished."""
    if static:
        from arc_schema.viewer.static import write_static

        print(write_static(run, static, compare))
    else:
        from arc_schema.viewer.server import serve

        serve(run, compare, port)
