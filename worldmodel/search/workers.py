"""Forked processes that do a share of a search, and keep their states between requests."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from worldmodel.digests import NoDigest
from worldmodel.faults import ContractError, describe
from worldmodel.search.problem import Budget, memory_used

Task = Callable[[Budget, Any], Any]
# A worker ends when its pipe closes, so no later fork may hold a copy of the coordinator's end.
_coordinator_ends: set[Any] = set()


@dataclass(frozen=True)
class Cores:
    """How many processes may search at once. Each does its work inside `time_limit`."""

    count: int = 1
    time_limit: Callable[[Budget], AbstractContextManager[None]] = lambda budget: nullcontext()


class Worker:
    def __init__(self, task: Task, cores: Cores) -> None:
        # The memory that the worker has taken since it was forked.
        self.growth = 0
        (requests, self._requests), (self._replies, replies) = _pipe(), _pipe()
        _coordinator_ends.update((self._requests, self._replies))
        self._pid = os.fork()
        if self._pid == 0:
            try:
                while _coordinator_ends:
                    _coordinator_ends.pop().close()
                _serve(task, cores, requests, replies)
            finally:
                os._exit(0)
        requests.close()
        replies.close()

    def send(self, budget: Budget, room: float, request: Any) -> None:
        """Start the task, which may take `room` more bytes of memory."""
        try:
            self._requests.send((budget, room, request))
        except OSError:
            raise ContractError("a search worker died") from None

    def receive(self) -> Any:
        try:
            self.growth, failure, result = self._replies.recv()
        except (EOFError, OSError):
            raise ContractError("a search worker died") from None
        if failure:
            raise failure(result["message"], result["line"])
        return result

    def close(self) -> None:
        for end in (self._requests, self._replies):
            _coordinator_ends.discard(end)
            end.close()
        os.waitpid(self._pid, 0)


def ask_all(workers: Sequence[Worker], budget: Budget, requests: Sequence[Any]) -> list[Any]:
    """Give each worker its request and an equal share of the memory that is left."""
    room = (budget.memory - memory_used()) / len(workers)
    for worker, request in zip(workers, requests, strict=True):
        worker.send(budget, room, request)
    return [worker.receive() for worker in workers]


def _serve(task: Task, cores: Cores, requests: Any, replies: Any) -> None:
    at_first = memory_used()
    while True:
        budget, room, request = requests.recv()
        failure: type[BaseException] | None = None
        try:
            with cores.time_limit(budget):
                result = task(replace(budget, memory=memory_used() + room), request)
        except BaseException as error:
            kinds = (kind for kind in (NoDigest, MemoryError) if isinstance(error, kind))
            failure, result = next(kinds, ContractError), describe(error)
        replies.send((memory_used() - at_first, failure, result))


def _pipe() -> tuple[Any, Any]:
    reading, writing = os.pipe()
    return Connection(reading, writable=False), Connection(writing, readable=False)
