"""The `fork` command."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import arc_schema
from arc_schema.cli import options as o
from arc_schema.cli.playing import play_and_report
from arc_schema.runs.options import ResumeOptions


@o.with_flags
def fork(
    run: o.RunFolder,
    game: Annotated[str, Option("-g", "--game", metavar="ID", help="ID[@attempt].")],
    at: Annotated[int, Option(metavar="STEP", help="How many of its actions to keep.")],
    output: Annotated[Path, Option("-o", "--output", metavar="RUN2", help="The new run's folder.")],
    config: o.ConfigFile = None,
    **options: Unpack[ResumeOptions],
) -> None:
    """Start a new run from any step of a local game, with that moment's notes and model."""
    play_and_report(
        arc_schema.fork, output, run=run, game=game, at=at, output=output, config=config, **options
    )
