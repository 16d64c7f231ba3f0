"""The `run` command."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import arc_schema
from arc_schema.cli import options as o
from arc_schema.cli.playing import play_and_report
from arc_schema.runs.options import RunOptions


@o.with_flags
def run(
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="RUN", help="By default runs/<time>.")
    ] = None,
    config: o.ConfigFile = None,
    **options: Unpack[RunOptions],
) -> None:
    """Play games. With no options, the bundled games, by the keyless builtin agent."""
    from arc_schema.runs.folders import fresh_folder

    folder = output or fresh_folder()
    play_and_report(arc_schema.run, folder, output=folder, config=config, **options)
