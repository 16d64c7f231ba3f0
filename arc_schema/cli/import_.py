"""The `import` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arc_schema.cli import options as o


def import_(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Recordings, run files, Schema traces or our events."),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="RUN", help="The new run's folder.")],
    baselines: o.BaselinesFile = None,
    games_dir: o.GamesFolder = None,
) -> None:
    """Make a run from files, to view, score or export."""
    from arc_schema.formats.importing import import_files
    from arc_schema.reports import scores
    from arc_schema.reports.score_tables import print_report

    print_report(scores.score(import_files(files, output, baselines, games_dir)))
