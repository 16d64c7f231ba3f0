"""The `export` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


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
    from arc_schema.formats import exporting

    print(*exporting.export(runs, format, output), sep="\n")
