"""The local sockets through which other commands reach a live run."""

import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def listening(run: Path, name: str) -> Iterator[socket.socket]:
    """Listen in a folder that only this user can enter, and link to it from the run's folder.

    The run's own path may be too long for a socket.
    """
    link = run / name
    with (
        tempfile.TemporaryDirectory(prefix="arc-") as folder,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        listener.bind(f"{folder}/{name}")
        listener.listen(128)
        link.unlink(missing_ok=True)
        link.symlink_to(f"{folder}/{name}")
        try:
            yield listener
        finally:
            link.unlink(missing_ok=True)
