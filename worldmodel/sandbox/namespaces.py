"""Mounts that only the calling process sees: its scratch folder, or a whole root of its own.

Run as a program, it exits with 0 if this system lets a process make them.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from worldmodel.sandbox.libc import call

MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES = 128 * 2**20, 1024
_READ_ONLY, _REMOUNT, _BIND, _ALL_PRIVATE = 1, 1 << 5, 1 << 12, 1 << 14 | 1 << 18
# A user's namespace may not drop these from a mount that it has inherited.
_LOCKED = os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC if sys.platform == "linux" else 0


@cache
def available() -> bool:
    command = [sys.executable, "-SsP", "-m", __name__]
    environment = {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
    }
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0


def enter_user_namespace() -> None:
    """A user that its namespace does not know cannot own a file there, so it keeps its identity."""
    user, group = os.geteuid(), os.getegid()
    os.unshare(os.CLONE_NEWUSER)
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    with suppress(OSError):
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text)


def enter_mount_namespace() -> None:
    try:
        os.unshare(os.CLONE_NEWNS)
    except PermissionError:
        # Root in a container lacks the right, and gets it as any other user does.
        enter_user_namespace()
        os.unshare(os.CLONE_NEWNS)
    call("mount", 0, b"/", 0, _ALL_PRIVATE, 0)


def mount_scratch(scratch: Path) -> None:
    """It counts what is deleted and still open too, and goes when the last process in it does."""
    _mount_empty(scratch, f"size={MAX_SCRATCH_BYTES},nr_inodes={MAX_SCRATCH_FILES},mode=700")
    os.chdir(scratch)


def enter_own_root(scratch: Path, readable: Sequence[Path]) -> None:
    """Leave nothing in sight but `readable`, which cannot be changed, and the scratch folder.

    Packages that are installed inside a readable folder are covered, unless they are named too.
    """
    enter_mount_namespace()
    _mount_empty(root := scratch)
    empty = [root]
    for path in sorted(readable):
        inside = root / path.relative_to("/")
        if not inside.exists():
            (inside if path.is_dir() else inside.parent).mkdir(parents=True, exist_ok=True)
            inside.touch()
        call("mount", bytes(path), bytes(inside), 0, _BIND, 0)
        _make_read_only(inside)
        for packages in inside.glob("*-packages"):
            _mount_empty(packages)
            empty.append(packages)
    (own := root / scratch.relative_to("/")).mkdir(parents=True)
    mount_scratch(own)
    for mount in empty:
        _make_read_only(mount)
    os.chroot(root)
    os.chdir(scratch)


def _mount_empty(folder: Path, options: str = "mode=700") -> None:
    call("mount", b"sandbox", bytes(folder), b"tmpfs", 0, options.encode())


def _make_read_only(mount: Path) -> None:
    flags = _REMOUNT | _BIND | _READ_ONLY | os.statvfs(mount).f_flag & _LOCKED
    call("mount", 0, bytes(mount), 0, flags, 0)


if __name__ == "__main__":
    enter_mount_namespace()
    _mount_empty(Path(tempfile.gettempdir()))
