"""A process can have only one Ray, so runs that overlap in several threads must share it."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from actors.ray_runtime import ray_runtime
from arc_common.errors import BadInput


class _SharedRuntime:
    """The first user starts Ray or joins the cluster, and the last one shuts it down."""

    def __init__(self) -> None:
        self._lock, self._users, self._stack = threading.Lock(), 0, ExitStack()
        self._address: str | None = None

    @contextmanager
    def __call__(self, address: str | None) -> Iterator[None]:
        with self._lock:
            if self._users and address != self._address:
                raise BadInput("runs that overlap in one process must have the same ray_address")
            self._address = address
            if not self._users:
                self._stack.enter_context(ray_runtime(address))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._stack.close()


shared_runtime = _SharedRuntime()
