"""Makes folders and files that are their owner's alone, whatever the umask."""

import errno
import os
import stat
import tempfile
from pathlib import Path

_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH


def make_private_folder(folder: Path) -> None:
    """A folder that holds something already keeps its readers, since its owner chose them."""
    for parent in reversed(folder.parents):
        if not parent.exists():
            parent.mkdir(0o755, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & stat.S_ISVTX and mode & _OTHERS_WRITE:
        raise PermissionError(errno.EACCES, "other users share it", str(folder))
    wanted = mode & ~(_OTHERS_WRITE if any(folder.iterdir()) else 0o077)
    if wanted != mode:
        folder.chmod(wanted)


def write_private(file: Path, content: bytes) -> None:
    """A reader sees the old content or the new, and never a part of it."""
    descriptor, draft = tempfile.mkstemp(prefix=f".{file.name}.", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as opened:
            opened.write(content)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
