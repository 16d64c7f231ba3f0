"""A seccomp filter: a sandbox may compute, use its files and fork. All else is refused."""

import errno
import os
import platform
import struct

# name: (x86-64, AArch64). None where the architecture has no such call.
_ALLOWED: dict[str, tuple[int, int | None]] = {
    **{"read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66)},
    **{"pread64": (17, 67), "pwrite64": (18, 68), "lseek": (8, 62), "fcntl": (72, 25)},
    **{"close": (3, 57), "close_range": (436, 436)},
    **{"stat": (4, None), "lstat": (6, None), "fstat": (5, 80), "newfstatat": (262, 79)},
    **{"statx": (332, 291), "getdents64": (217, 61), "getcwd": (79, 17)},
    **{"readlink": (89, None), "readlinkat": (267, 78), "access": (21, None)},
    **{"faccessat": (269, 48), "dup": (32, 23), "dup2": (33, None), "dup3": (292, 24)},
    **{"pipe": (22, None), "pipe2": (293, 59), "poll": (7, None), "ppoll": (271, 73)},
    **{"select": (23, None), "pselect6": (270, 72), "ftruncate": (77, 46), "fsync": (74, 82)},
    **{"mkdir": (83, None), "mkdirat": (258, 34), "rmdir": (84, None), "unlink": (87, None)},
    **{"unlinkat": (263, 35), "rename": (82, None), "renameat": (264, 38)},
    **{"renameat2": (316, 276), "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216)},
    **{"mprotect": (10, 226), "madvise": (28, 233), "brk": (12, 214), "futex": (202, 98)},
    **{"set_robust_list": (273, 99), "rseq": (334, 293), "rt_sigaction": (13, 134)},
    **{"rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139), "sigaltstack": (131, 132)},
    **{"restart_syscall": (219, 128), "setitimer": (38, 103), "getitimer": (36, 102)},
    **{"clock_gettime": (228, 113), "clock_getres": (229, 114), "nanosleep": (35, 101)},
    **{"clock_nanosleep": (230, 115), "gettimeofday": (96, 169), "getrusage": (98, 165)},
    **{"times": (100, 153), "getrandom": (318, 278), "getpid": (39, 172), "gettid": (186, 178)},
    **{"getppid": (110, 173), "getuid": (102, 174), "geteuid": (107, 175), "getgid": (104, 176)},
    **{"getegid": (108, 177), "uname": (63, 160), "sched_yield": (24, 124)},
    **{"sched_getaffinity": (204, 123), "getpriority": (140, 141), "clone": (56, 220)},
    **{"wait4": (61, 260), "exit": (60, 93), "exit_group": (231, 94)},
}
_CLONE3, _PRLIMIT, _SETPRIORITY = (435, 435), (302, 261), (141, 140)
_FCNTL, _SET_SIGNAL_OWNER = (72, 25), (8, 15)
_OPEN, _OPENAT = (2, None), (257, 56)
CAPSET = (126, 91)
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT, _THIRD_ARGUMENT = 0, 4, 16, 24, 32
_Instruction = tuple[int, int, int, int]


def supported() -> bool:
    return platform.machine() in _ARCHITECTURES


def number(call: tuple[int, int]) -> int:
    return call[_ARCHITECTURES[platform.machine()][0]]


def bpf_program() -> bytes:
    column, architecture = _ARCHITECTURES[platform.machine()]
    allow, refuse = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _ERRNO | errno.EACCES)

    def load(offset: int) -> _Instruction:
        return _LOAD, 0, 0, offset

    def when(value: int, *body: _Instruction) -> list[_Instruction]:
        return [(_JUMP_IF_EQUAL, 0, len(body), value), *body]

    program = [load(_ARCHITECTURE), (_JUMP_IF_EQUAL, 1, 0, architecture), refuse, load(_NUMBER)]
    # The C library falls back to clone, whose arguments a filter can see.
    program += when(number(_CLONE3), (_RETURN, 0, 0, _ERRNO | errno.ENOSYS))
    # Limits and priority of this process alone.
    program += when(number(_PRLIMIT), load(_FIRST_ARGUMENT), *when(0, allow), refuse)
    own_priority = load(_SECOND_ARGUMENT), *when(0, allow), refuse
    program += when(number(_SETPRIORITY), load(_FIRST_ARGUMENT), *when(0, *own_priority), refuse)
    # A file's owner gets signals, which would be a way to signal other processes.
    owners = [line for command in _SET_SIGNAL_OWNER for line in when(command, refuse)]
    program += when(number(_FCNTL), load(_SECOND_ARGUMENT), *owners, allow)
    # Before its third version, Landlock stops a truncation only if the file is opened to write.
    # The fourth access mode neither reads nor writes, so it checks nothing there at all.
    unchecked = os.O_RDONLY | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC, os.O_ACCMODE
    modes = [line for flags in unchecked for line in when(flags, refuse)]
    mask = _AND, 0, 0, os.O_ACCMODE | os.O_TRUNC
    for opening, argument in ((_OPEN, _SECOND_ARGUMENT), (_OPENAT, _THIRD_ARGUMENT)):
        if (call := opening[column]) is not None:
            program += when(call, load(argument), mask, *modes, allow)
    for numbers in _ALLOWED.values():
        if (call := numbers[column]) is not None:
            program += when(call, allow)
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*program, refuse])
