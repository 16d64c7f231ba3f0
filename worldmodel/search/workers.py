"""Forked processes that do a share of a search, and keep their states between requests."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from arc_common.processes.forks import Fork, Pipe
from worldmodel.digests import NoDigest
from worldmodel.faults import ContractError, describe
from worldmodel.search.best import Outcome
from worldmodel.search.problem import Budget, memory_used

Task = Callable[[Budget, Any], Any]


@dataclass(frozen=True)
class Cores:
    """How many processes may search at once. Each does its work inside `time_limit`."""

    count: int = 1
    time_limit: Callable[[Budget], AbstractContextManager[None]] = lambda budget: nullcontext()


class SearchFork(Fork):
    def __init__(self, task: Task, cores: Cores) -> None:
        super().__init__(partial(_serve, task, cores))
        # The memory that it has taken since it was forked.
        self.growth = 0

    def send(self, budget: Budget, room: float, request: Any) -> None:
        """Start the task, which may take `room` more bytes of memory."""
        try:
            self.requests.send((budget, room, request))
        except OSError:
            raise ContractError("a search worker died") from None

    def receive(self) -> Any:
        try:
            self.growth, failure, result = self.replies.recv()
        except (EOFError, OSError):
            raise ContractError("a search worker died") from None
        if failure:
            raise failure(result["message"], result["line"])
        return result


def ask_all(workers: Sequence[SearchFork], budget: Budget, requests: Sequence[Any]) -> list[Any]:
    """Give each worker its request and an equal share of the memory that is left."""
    room = (budget.memory - memory_used()) / len(workers)
    for worker, request in zip(workers, requests, strict=True):
        worker.send(budget, room, request)
    return [worker.receive() for worker in workers]


def _serve(task: Task, cores: Cores, requests: Pipe, replies: Pipe) -> None:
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


class Group(Protocol):
    """The searches of one process."""

    def become_one_of(self, number: int, count: int) -> None: ...

    def run(self, budget: Budget, lead_alone: bool) -> Outcome: ...


class Team:
    """A group in this process, and copies of it in forks, each of which goes its own way."""

    def __init__(self, group: Group) -> None:
        self._group, self.forks = group, list[SearchFork]()

    def grow(self, cores: Cores, most: int) -> None:
        if not self.forks and (count := min(cores.count, most)) > 1:
            for number in range(1, count):
                self.forks.append(SearchFork(partial(self._serve, number, count), cores))
            self._group.become_one_of(0, count)

    def run(self, budget: Budget, lead_alone: bool = False) -> list[Outcome]:
        room = (budget.memory - memory_used()) / (1 + len(self.forks))
        for fork in self.forks:
            fork.send(budget, room, None)
        own = self._group.run(replace(budget, memory=memory_used() + room), lead_alone)
        return [own, *(fork.receive() for fork in self.forks)]

    def close(self) -> None:
        while self.forks:
            self.forks.pop().close()

    def _serve(self, number: int, count: int, budget: Budget, _: None) -> Outcome:
        self._group.become_one_of(number, count)
        return self._group.run(budget, False)
