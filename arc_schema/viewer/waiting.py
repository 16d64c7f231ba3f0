"""Waits for a run that has been started and has no log yet."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from arc_common.errors import BadInput
from arc_common.terminal import printable
from arc_schema.reports.finding_runs import folder_of
from arc_schema.runs.experiments.folder import is_experiment
from arc_schema.runs.run_lock import is_live
from events.log import DamagedLog, Log

# A command takes about so long to make its folder. After that, the path is more likely mistyped.
_SECONDS_TO_START = 3


def wait_to_begin(run: Path) -> None:
    """Return once the run can be opened, or once it is clear that nothing is starting it."""
    folder, deadline = folder_of(run), time.monotonic() + _SECONDS_TO_START

    def is_starting() -> bool:
        may_come = (
            time.monotonic() < deadline and not folder.is_file() and not any(folder.glob("*"))
        )
        return (may_come or is_live(folder)) and not _has_begun(folder)

    if is_starting():
        print(printable(f"Waiting for {folder} to begin."), file=sys.stderr, flush=True)
    while is_starting():
        time.sleep(0.1)


def _has_begun(folder: Path) -> bool:
    with suppress(BadInput, DamagedLog), Log(folder):
        return True
    return is_experiment(folder)
