"""What the commands that play share: the progress, the report and the exit status."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit

if TYPE_CHECKING:
    from scoring.report import Report

INTERRUPTED = 130


def play_and_report(play: "Callable[..., Report]", folder: Path, /, **arguments: Any) -> None:
    from arc_schema.cli.progress import progress
    from arc_schema.reports.tables import print_report

    with progress() as show:
        report = play(**arguments, progress=show)
    print_report(report)
    endings = {attempt.ending for attempt in report.attempts}
    # An attempt that `retry` has stopped is followed by another, and waits for no resume.
    latest = {a.game_id: a.ending for a in sorted(report.attempts, key=lambda a: a.attempt)}
    stopped = "cancelled" in latest.values()
    print(f"Run: {folder}\nNext: arc-schema {'resume' if stopped else 'view'} {folder}")
    if stopped or "fault" in endings:
        raise Exit(INTERRUPTED if stopped else 1)
