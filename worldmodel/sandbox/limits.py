"""Limits on time and output that end the agent's code at a line that can be named."""

import io
import os
import signal
import time
import traceback
from types import FrameType

from worldmodel.faults import AGENT_FILES, Abort

KEPT_CHARACTERS, FLOOD_CHARACTERS = 8000, 1_000_000
# In the copy of the output, this follows what a response has carried or the sandbox has dropped.
TAKEN = "\0\0\0\n"
_AGAIN_SECONDS = 0.05


class Alarm:
    """Rings until it finds the agent's code running, and again if that code swallows it."""

    def __init__(self) -> None:
        self._deadline, self._reason = 0.0, ""
        signal.signal(signal.SIGALRM, self._ring)
        # Timers are not inherited.
        os.register_at_fork(after_in_child=self._start)

    def set(self, seconds: float, reason: str) -> None:
        self._deadline, self._reason = time.monotonic() + seconds, reason
        self._start()

    def clear(self) -> None:
        self._deadline = 0.0
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _start(self) -> None:
        if self._deadline:
            left = max(self._deadline - time.monotonic(), 0.001)
            signal.setitimer(signal.ITIMER_REAL, left, _AGAIN_SECONDS)

    def _ring(self, _: int, frame: FrameType | None) -> None:
        files = {caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame)}
        if self._deadline and not files.isdisjoint(AGENT_FILES):
            raise Abort(f"time limit: {self._reason}")


class Output(io.TextIOBase):
    """Stands in for stdout and stderr. The host reads `copy` if it has to kill the code."""

    def __init__(self, copy: int) -> None:
        self._kept: list[str] = []
        self._written = 0
        self._copy = copy

    def write(self, text: str) -> int:
        if self._written < KEPT_CHARACTERS:
            self._kept.append(text[: KEPT_CHARACTERS - self._written])
            os.write(self._copy, self._kept[-1].encode(errors="replace"))
        self._written += len(text)
        if self._written > FLOOD_CHARACTERS:
            raise Abort(f"output limit: more than {FLOOD_CHARACTERS:,} characters were printed")
        return len(text)

    def take(self) -> str:
        text, dropped = "".join(self._kept), self._written - KEPT_CHARACTERS
        if self._written:
            os.write(self._copy, TAKEN.encode())
        self._kept, self._written = [], 0
        return (
            f"{text}\n[{dropped:,} more characters were cut: print less]" if dropped > 0 else text
        )
