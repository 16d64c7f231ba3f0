"""Turns an exception in a user's game or plug-in into an error that says where it happened."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from arc_common.errors import Fault
from arc_common.packages import PACKAGES, ROOT, advice

_LONGEST_MESSAGE, _LONGEST_TRACEBACK = 1000, 8000
_OUR_FOLDERS = tuple(f"{ROOT / package}/" for package in PACKAGES)
_LIBRARY_FOLDERS = ("<frozen", f"{Path(traceback.__file__).parent}/")


class UserCodeFailed(Fault):
    """`traceback` shows the user's own frames, and may be empty."""

    def __init__(self, message: str, traceback: str = "", out_of_memory: bool = False) -> None:
        super().__init__(message)
        self.traceback = traceback[-_LONGEST_TRACEBACK:]
        self.out_of_memory = out_of_memory

    @classmethod
    def of(cls, error: BaseException) -> "UserCodeFailed":
        report = traceback.TracebackException.from_exception(error)
        while report.stack and _is_ours(report.stack[0].filename):
            del report.stack[0]
        frames = [(frame.filename, frame.lineno) for frame in report.stack]
        text = f"{type(error).__name__}: {error}"[:_LONGEST_MESSAGE]
        if isinstance(error, SyntaxError) and error.filename:
            text = f"{type(error).__name__}: {error.msg}"
            frames.append((error.filename, error.lineno))
        elif isinstance(error, MemoryError):
            text = "MemoryError: it passed the limit that limits.max_memory_mb sets"
        where = _place(frames)
        # A plug-in that imports its own `scoring` gets ours, and is told which file to rename.
        named = [name for name in PACKAGES if f"'{name}'" in text or f"'{name}." in text]
        message = ". ".join([text + where, *filter(None, map(advice, named))])
        return cls(
            message, "".join(report.format()) if where else "", isinstance(error, MemoryError)
        )

    @classmethod
    def at(cls, stack: Sequence[tuple[str, int, str]], message: str) -> Self:
        """`stack` is that of a process which hung or crashed, from the innermost frame."""
        own = [frame for frame in reversed(stack) if not _is_ours(frame[0])]
        lines = [f'  File "{file}", line {line}, in {name}\n' for file, line, name in own]
        text = "".join(["Stack (most recent call last):\n", *lines]) if own else ""
        return cls(message + _place([frame[:2] for frame in own]), text)

    def about(self, subject: str) -> "UserCodeFailed":
        return UserCodeFailed(f"{subject}: {self}", self.traceback, self.out_of_memory)


def _place(frames: Sequence[tuple[str, object]]) -> str:
    """Name the innermost frame of the user's own or, if they installed it, of any package."""
    foreign = [frame for frame in frames if not _is_ours(frame[0])]
    found = [frame for frame in foreign if "/site-packages/" not in frame[0]] or foreign
    return " ({}, line {})".format(*found[-1]) if found else ""


def _is_ours(file: str) -> bool:
    """The standard library counts as ours, since it is what calls the user's code."""
    standard = file.startswith(_LIBRARY_FOLDERS) and "/site-packages/" not in file
    return standard or file.startswith(_OUR_FOLDERS)
