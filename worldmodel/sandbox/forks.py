"""Forks of a sandbox, in which the agent's code can run without changing the checked world model.

A fork ends after one answer, unless it has something to keep for a later request.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from worldmodel.sandbox import wire
from worldmodel.sandbox.wire import Message

# Searches and scripts yield the processor to live checks and to other games.
_BACKGROUND_NICENESS = 5
# About what a fork costs before it holds anything.
FORK_BYTES = 4 * 2**20
# The descriptors that only the sandbox's own process may hold. A fork ends when its pipe closes.
private_descriptors: set[int] = set()


class Fork:
    """An answer with the key `kept_bytes` says that the fork stays, and what that costs."""

    def __init__(self, answer: Callable[[Message, bytes], Message]) -> None:
        (requests, to_fork), (from_fork, answers) = os.pipe(), os.pipe()
        private_descriptors.update((to_fork, from_fork))
        self._pid = os.fork()
        if self._pid == 0:
            try:
                _serve(answer, requests, answers)
            finally:
                os._exit(0)
        os.close(requests)
        os.close(answers)
        self._requests, self._answers = os.fdopen(to_fork, "wb"), os.fdopen(from_fork, "rb")
        self.kept_bytes, self.used_at = 0, monotonic()

    def ask(self, request: Message, blob: bytes = b"") -> Message:
        try:
            self._requests.write(wire.pack(request, blob))
            self._requests.flush()
            answer, _ = wire.read(self._answers)
        except (OSError, EOFError, ValueError):
            # Ending here lets the host clean up, and read where the fork crashed.
            os._exit(1)
        kept = answer.pop("kept_bytes", 0)
        self.kept_bytes, self.used_at = kept if isinstance(kept, int) else 0, monotonic()
        return answer

    def close(self) -> None:
        for pipe in (self._requests, self._answers):
            private_descriptors.discard(pipe.fileno())
            with suppress(OSError):
                pipe.close()
        os.waitpid(self._pid, 0)


def _serve(answer: Callable[[Message, bytes], Message], reading: int, writing: int) -> None:
    for descriptor in private_descriptors:
        os.close(descriptor)
    os.nice(_BACKGROUND_NICENESS)
    own_pid = os.getpid()
    with os.fdopen(reading, "rb") as requests, os.fdopen(writing, "wb") as answers:
        while True:
            message = answer(*wire.read(requests))
            # The agent's code may have forked, and only one process may answer.
            if os.getpid() != own_pid:
                return
            if threading.active_count() > 1:
                # A thread that the code left behind would run on, with no limit on its time.
                message.pop("kept_bytes", None)
            answers.write(wire.pack(message))
            answers.flush()
            if not message.get("kept_bytes"):
                return
