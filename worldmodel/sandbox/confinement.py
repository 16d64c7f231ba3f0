"""Confines the calling process for good, by means that need no root: Landlock, seccomp, rlimits."""

import ctypes
import os
import resource
import struct
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from worldmodel.sandbox import syscalls

MAX_PROCESSES, MAX_FILE_BYTES = 96, 64 * 2**20
MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES = 128 * 2**20, 1024
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIR = 1 << 2, 1 << 3
_WRITE_FILE, _REMOVE, _MAKE_DIR_OR_FILE, _TRUNCATE = 1 << 1, 0b11 << 4, 0b11 << 7, 1 << 14
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 22, 38, 2
_UNUSED_UIDS = 2**30
_ALL_MOUNTS_PRIVATE = 1 << 14 | 1 << 18


def obstacle() -> str | None:
    """Why this system cannot confine a process, if it cannot."""
    if sys.platform != "linux":
        return f"{sys.platform} has no Landlock"
    if not syscalls.supported():
        return "the system-call filter knows only x86-64 and AArch64"
    try:
        _landlock_version()
    except OSError as error:
        return f"the kernel offers no Landlock ({error.strerror}); Linux 5.13 and later can"
    return None


def limit_resources(memory_bytes: int) -> None:
    limits = {resource.RLIMIT_FSIZE: MAX_FILE_BYTES, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        limits[resource.RLIMIT_AS] = mapped + memory_bytes
    for kind, limit in limits.items():
        _lower(kind, limit)


def confine(scratch: Path, modules: Sequence[Path] = ()) -> None:
    _limit_processes()
    writable = _mount_scratch(scratch)
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _restrict_files(scratch, writable, modules)
    _call("syscall", syscalls.number(syscalls.CAPSET), struct.pack("Ii", 0x20080522, 0), bytes(24))
    program = ctypes.create_string_buffer(code := syscalls.bpf_program())
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(program))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def _limit_processes() -> None:
    """The kernel counts processes by user, and not at all for root, so be a user apart."""
    others, user, group = 0, os.getuid(), os.getgid()
    try:
        if user == 0:
            os.setresuid(_UNUSED_UIDS + os.getpid(), 0, 0)
        else:
            os.unshare(os.CLONE_NEWUSER)
            _keep_identity(user, group)
    except OSError:
        others = int(Path("/proc/loadavg").read_text().split()[3].split("/")[1]) * 2
    _lower(resource.RLIMIT_NPROC, others + MAX_PROCESSES)


def _keep_identity(user: int, group: int) -> None:
    """A user that its namespace does not know cannot own a file there."""
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    with suppress(OSError):
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text)


def _mount_scratch(scratch: Path) -> bool:
    """Give this process a small file system of its own, and say if the system allowed it.

    It counts what is deleted and still open too, and it goes when the last process in it does.
    """
    size = f"size={MAX_SCRATCH_BYTES},nr_inodes={MAX_SCRATCH_FILES},mode=700"
    try:
        os.unshare(os.CLONE_NEWNS)
        _call("mount", 0, b"/", 0, _ALL_MOUNTS_PRIVATE, 0)
        _call("mount", b"scratch", bytes(scratch), b"tmpfs", 0, size.encode())
        os.chdir(scratch)
    except OSError:
        return False
    return True


def _lower(kind: int, limit: int) -> None:
    # It fails only where the limit is lower already.
    with suppress(ValueError):
        resource.setrlimit(kind, (limit, limit))


def _restrict_files(scratch: Path, writable: bool, modules: Sequence[Path]) -> None:
    """A scratch folder whose size cannot be limited cannot be written to."""
    version = _landlock_version()
    handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    own = _READ_FILE | _READ_DIR
    if writable:
        own |= _WRITE_FILE | _REMOVE | _MAKE_DIR_OR_FILE | _TRUNCATE
    for path, rights in [*_readable(modules), (scratch, own & handled)]:
        descriptor = os.open(path, os.O_PATH)
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _readable(modules: Sequence[Path]) -> list[tuple[Path, int]]:
    standard, numpy = Path(sysconfig.get_path("stdlib")), Path(np.__file__).parent
    paths = [path for path in standard.iterdir() if not path.name.endswith("-packages")]
    paths += [numpy, numpy.with_name("numpy.libs"), Path(__file__).parents[1], *modules]
    return [
        (standard, _READ_DIR),
        *((path, _READ_FILE | _READ_DIR * path.is_dir()) for path in paths if path.exists()),
    ]


def _landlock_version() -> int:
    return _call("syscall", _CREATE_RULESET, 0, 0, 1)


def _call(function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
