"""Temporary folders that only this user can enter, and that do not outlast a killed process long.

A folder's owner holds a lock on it, which the kernel frees however the owner dies. Whoever makes
the next folder removes those whose lock is free.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _SHORT_PARENT = "arc-", "/tmp"
# A lock says nothing on another machine that shares the file system, so the mark names this one.
_MARK = f".locked-on-{os.uname().nodename}"
_BACK_LINK = ".linked-from"


@contextmanager
def private_folder(room: int = 16) -> Iterator[Path]:
    """`room` is the length of the longest path inside the folder that a socket will have."""
    usual = tempfile.gettempdir()
    for parent in {usual, _SHORT_PARENT}:
        _remove_abandoned(Path(parent))
    # A socket's path may have 103 bytes, and the folder's own name takes 14 of them.
    fits = len(os.fsencode(usual)) + 14 + room <= 103
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=usual if fits else _SHORT_PARENT))
    with _locked(folder, fcntl.LOCK_EX):
        try:
            # The mark comes after the lock, so that a new folder is never taken for abandoned.
            (folder / _MARK).touch()
            yield folder
        finally:
            _remove(folder)


def link_to(file: Path, link: Path) -> None:
    """Link from elsewhere to a file in a private folder. The link is removed with the folder."""
    file.with_name(file.name + _BACK_LINK).symlink_to(link.absolute())
    link.unlink(missing_ok=True)
    link.symlink_to(file)


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid() and (folder / _MARK).exists():
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    _remove(folder)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def _remove(folder: Path) -> None:
    for back_link in folder.glob(f"*{_BACK_LINK}"):
        with suppress(OSError):
            # A later run may have put its own link in that place.
            if (link := back_link.readlink()).readlink().parent == folder:
                link.unlink()
    # Sandboxed code can make folders that their owner may not read, and can nest them deeply.
    with suppress(OSError, RecursionError):
        for parent, names, _ in folder.walk():
            for name in names:
                (parent / name).chmod(0o700)
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
