"""Confines the calling process for good, by means that need no root.

Landlock keeps it from files, or a root of its own where the kernel has no Landlock. A seccomp
filter keeps it from the network and from other processes, and rlimits bound what it may use.
"""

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

from worldmodel.sandbox import namespaces, syscalls
from worldmodel.sandbox.libc import call

MAX_PROCESSES, MAX_FILE_BYTES = 96, 64 * 2**20
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIR = 1 << 2, 1 << 3
_WRITE_FILE, _REMOVE, _MAKE_DIR_OR_FILE, _TRUNCATE = 1 << 1, 0b11 << 4, 0b11 << 7, 1 << 14
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 22, 38, 2
_UNUSED_UIDS = 2**30


def obstacle() -> str | None:
    """Why this system cannot confine a process, if it cannot."""
    if sys.platform != "linux":
        return f"{sys.platform} has no Landlock"
    if not syscalls.supported():
        return "the system-call filter knows only x86-64 and AArch64"
    if not _landlock_version() and not namespaces.available():
        return "the kernel offers neither Landlock (Linux 5.13 and later) nor user namespaces"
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
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if _landlock_version():
        _restrict_files(scratch, _mount_scratch(scratch), modules)
    else:
        namespaces.enter_own_root(scratch, [_standard_library(), *_libraries(modules)])
    call("syscall", syscalls.number(syscalls.CAPSET), struct.pack("Ii", 0x20080522, 0), bytes(24))
    program = ctypes.create_string_buffer(code := syscalls.bpf_program())
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(program))
    call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def _limit_processes() -> None:
    """The kernel counts processes by user, and not at all for root, so be a user apart."""
    others = 0
    try:
        if os.getuid() == 0:
            os.setresuid(_UNUSED_UIDS + os.getpid(), 0, 0)
        else:
            namespaces.enter_user_namespace()
    except OSError:
        others = int(Path("/proc/loadavg").read_text().split()[3].split("/")[1]) * 2
    _lower(resource.RLIMIT_NPROC, others + MAX_PROCESSES)


def _mount_scratch(scratch: Path) -> bool:
    """Give this process a small file system of its own, and say if the system allowed it."""
    try:
        namespaces.enter_mount_namespace()
        namespaces.mount_scratch(scratch)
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
    ruleset = call("syscall", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    own = _READ_FILE | _READ_DIR
    if writable:
        own |= _WRITE_FILE | _REMOVE | _MAKE_DIR_OR_FILE | _TRUNCATE
    for path, rights in [*_readable(modules), (scratch, own & handled)]:
        descriptor = os.open(path, os.O_PATH)
        call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _readable(modules: Sequence[Path]) -> list[tuple[Path, int]]:
    standard = _standard_library()
    paths = [path for path in standard.iterdir() if not path.name.endswith("-packages")]
    paths = [*filter(Path.exists, paths), *_libraries(modules)]
    return [(standard, _READ_DIR), *((p, _READ_FILE | _READ_DIR * p.is_dir()) for p in paths)]


def _standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib"))


def _libraries(modules: Sequence[Path]) -> list[Path]:
    numpy = Path(np.__file__).parent
    paths = numpy, numpy.with_name("numpy.libs"), Path(__file__).parents[1], *modules
    return [path for path in paths if path.exists()]


def _landlock_version() -> int:
    """Return 0 where there is no Landlock."""
    try:
        return call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0
