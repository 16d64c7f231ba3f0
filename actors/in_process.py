"""Starts actors in this process and without Ray, for tests and benchmarks of their logic."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from actors.actor import Actor, Address
from actors.pools import Host


class _ThisProcess:
    def __init__(self) -> None:
        self.cores: Mapping[str, int] = {"here": 1}

    def start(self, name: str, make: Callable[[], Actor], node: str | None = None) -> Address:
        return make()


@contextmanager
def in_process(address: str | None) -> Iterator[Host]:
    yield _ThisProcess()
