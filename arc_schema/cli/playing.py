"""What the commands that play share: the progress, the report and the exit status."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit

if TYPE_CHECKING:
    from scoring.report import Report

INTERRUPTED = 130


@contextmanager
def stoppable(folder: Path) -> Iterator[None]:
    """Say how to go on after a stop that leaves no report, as one does before the games begin."""
    from rich.console import Console

    from arc_schema.runs.stopping import FORCED_EXIT, going_on

    def exit_by_force() -> None:
        try:
            # The live table has hidden the cursor.
            Console(stderr=True).show_cursor()
            print(f"Stopped by force. To go on, {going_on(folder)}.", file=sys.stderr, flush=True)
        finally:
            os._exit(INTERRUPTED)

    token = FORCED_EXIT.set(exit_by_force)
    try:
        yield
    except KeyboardInterrupt:
        print(f"Stopped. To go on, {going_on(folder)}.", file=sys.stderr)
        raise Exit(INTERRUPTED) from None
    finally:
        FORCED_EXIT.reset(token)


def play_and_report(play: "Callable[..., Report]", folder: Path, /, **arguments: Any) -> None:
    from arc_schema.cli.progress import progress
    from arc_schema.reports.score_tables import print_report
    from arc_schema.runs.work_left import COST_LIMITS

    with stoppable(folder), progress() as show:
        report = play(**arguments, progress=show)
    print_report(report)
    endings = {attempt.ending for attempt in report.attempts}
    # An attempt that `retry` has stopped is followed by another, and waits for no resume.
    latest = {a.game_id: a for a in sorted(report.attempts, key=lambda a: a.attempt)}.values()
    stopped = any(attempt.ending == "cancelled" for attempt in latest)
    advice = f"{'resume' if stopped else 'view'} {shlex.quote(str(folder))}"
    if reached := sorted({attempt.cause for attempt in latest} & {*COST_LIMITS}, key=str):
        flags = (f"--{cause} USD".replace("_", "-") for cause in reached)
        advice = f"resume {shlex.quote(str(folder))} {' '.join(flags)}"
    print(f"Run: {folder}\nNext: arc-schema {advice}")
    if stopped or "fault" in endings:
        raise Exit(INTERRUPTED if stopped else 1)
