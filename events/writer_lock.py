"""Keeps a new driver from reading a log while the Recorder of a dead one still writes to it.

Actors outlive a killed driver by a moment, and they play on until they notice.
"""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arc_common.errors import BadInput

_LOCK_NAME = "writer.lock"
_PATIENCE_SECONDS = 60


@contextmanager
def writing(run: Path) -> Iterator[None]:
    (run / _LOCK_NAME).touch(0o600)
    with (run / _LOCK_NAME).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        try:
            yield
        finally:
            (run / _LOCK_NAME).unlink(missing_ok=True)


def wait_for_writer(run: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with suppress(FileNotFoundError), (run / _LOCK_NAME).open() as lock:
        while True:
            with suppress(BlockingIOError):
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if time.monotonic() > deadline:
                raise BadInput(f"{run}: the Recorder of an earlier driver is still writing to it")
            time.sleep(0.05)
