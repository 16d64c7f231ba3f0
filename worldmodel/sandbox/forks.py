"""Forks of a sandbox, in which the agent's code can run without changing the checked world model.

A fork ends after one answer, unless it has something to keep for a later request.
"""

import io
import os
import threading
from collections.abc import Callable
from functools import partial
from time import monotonic

from arc_common.processes import forks
from worldmodel.sandbox import wire
from worldmodel.sandbox.wire import Message

# Searches and scripts yield the processor to live checks and to other games.
_BACKGROUND_NICENESS = 5
# About what a fork costs before it holds anything.
FORK_BYTES = 4 * 2**20


class SandboxFork(forks.Fork):
    """An answer with the key `kept_bytes` says that the fork stays, and what that costs."""

    def __init__(self, answer: Callable[[Message, bytes], Message]) -> None:
        super().__init__(partial(_serve, answer))
        self.kept_bytes, self.used_at = 0, monotonic()

    def ask(self, request: Message, blob: bytes = b"") -> Message:
        try:
            self.requests.send_bytes(wire.pack(request, blob))
            answer, _ = _receive(self.replies)
        except (OSError, EOFError, ValueError):
            # Ending here lets the host clean up, and read where the fork crashed.
            os._exit(1)
        kept = answer.pop("kept_bytes", 0)
        self.kept_bytes, self.used_at = kept if isinstance(kept, int) else 0, monotonic()
        return answer


def _serve(
    answer: Callable[[Message, bytes], Message], requests: forks.Pipe, replies: forks.Pipe
) -> None:
    os.nice(_BACKGROUND_NICENESS)
    own_pid = os.getpid()
    while True:
        message = answer(*_receive(requests))
        # The agent's code may have forked, and only one process may answer.
        if os.getpid() != own_pid:
            return
        if threading.active_count() > 1:
            # A thread that the code left behind would run on, with no limit on its time.
            message.pop("kept_bytes", None)
        replies.send_bytes(wire.pack(message))
        if not message.get("kept_bytes"):
            return


def _receive(pipe: forks.Pipe) -> tuple[Message, bytes]:
    """What a fork says is not unpickled, or its code could run in the sandbox itself."""
    return wire.read(io.BytesIO(pipe.recv_bytes()))
