"""Copies of the calling process, which must have no other threads."""

import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Protocol

type Pipe = Connection[Any, Any]


class _Closable(Protocol):
    def close(self) -> None: ...


# A process learns that its peer has ended when their connection closes, so no fork keeps a copy.
private_connections: set[_Closable] = set()


class ForkEnded(Exception):
    """A fork ended before it had answered."""


def fork(work: Callable[[], object]) -> int:
    """Return the id of a new process, which ends when `work` does."""
    if (pid := os.fork()) == 0:
        try:
            while private_connections:
                private_connections.pop().close()
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return pid


class Fork:
    """A process that runs `serve(requests, replies)`, and is reached through those two pipes."""

    def __init__(self, serve: Callable[[Pipe, Pipe], object]) -> None:
        (requests, self.requests), (self.replies, replies) = _pipe(), _pipe()
        private_connections.update((self.requests, self.replies))

        def work() -> None:
            private_connections.update((requests, replies))
            serve(requests, replies)

        self._pid = fork(work)
        requests.close()
        replies.close()

    def close(self) -> None:
        """Wait for the fork to end, as it does when it next uses a pipe."""
        for end in (self.requests, self.replies):
            private_connections.discard(end)
            end.close()
        os.waitpid(self._pid, 0)


def in_fork[Result](work: Callable[[], Result]) -> Result:
    """Return the result of `work`, which leaves no trace on this process, and must not raise."""
    child = Fork(lambda _, replies: replies.send(work()))
    try:
        result: Result = child.replies.recv()
    except (EOFError, OSError):
        raise ForkEnded from None
    finally:
        child.close()
    return result


def _pipe() -> tuple[Pipe, Pipe]:
    reading, writing = os.pipe()
    return Connection(reading, writable=False), Connection(writing, readable=False)
