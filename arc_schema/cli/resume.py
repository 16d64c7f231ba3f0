"""The `resume` command."""

from typing import Unpack

import arc_schema
from arc_schema.cli import options as o
from arc_schema.cli.playing import play_and_report
from arc_schema.runs.options import ResumeOptions


@o.with_flags
def resume(run: o.RunFolder, config: o.ConfigFile = None, **options: Unpack[ResumeOptions]) -> None:
    """Go on with a run that was stopped, or that reached a limit which is now raised."""
    play_and_report(arc_schema.resume, run, run=run, config=config, **options)
