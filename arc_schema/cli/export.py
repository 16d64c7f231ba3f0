"""The `export` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def export(
    runs: Annotated[
        list[Path], Argument(metavar="RUN...", help="A run. For tables and training data, several.")
    ],
    format: Annotated[
        Literal["recording", "events", "scorecard", "csv", "parquet", "chat", "transitions"],
        Option("--format", help="What to write."),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Where to write it.")],
    won_only: Annotated[
        bool, Option("--won-only", help="In chat and transitions, keep only the levels won.")
    ] = False,
) -> None:
    """Write a run as official recordings, events, a scorecard, tables, or training data."""
    from arc_schema.formats import exporting

    print(*exporting.export(runs, format, output, won_only=won_only), sep="\n")
