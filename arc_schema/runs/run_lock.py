"""The lock that a driver holds on its run's folder, by which others can tell that the run is live.

The kernel frees the lock when the driver dies, however that happens.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arc_common.errors import BadInput


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the run for one driver. Raises BadInput if another driver has it."""
    if not os.access(folder, os.W_OK):
        raise BadInput(f"{folder}: the folder is not writable")
    with _opened(folder) as descriptor:
        while not _take(descriptor, fcntl.LOCK_EX):
            if is_live(folder):
                raise BadInput(f"{folder}: this run is live: another driver is playing it")
            # Only a check was in the way, and a check lets go at once.
            time.sleep(0.001)
        yield


def is_live(folder: Path) -> bool:
    """Whether a driver is playing the run. Checks share the lock, so none is taken for a driver."""
    try:
        with _opened(folder) as descriptor:
            return not _take(descriptor, fcntl.LOCK_SH)
    except OSError:
        # The folder is gone, or its file system has no locks. No driver could play there.
        return False


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _take(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
