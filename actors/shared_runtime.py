"""A process can have only one Ray, so runs that overlap in several threads must share it."""

import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from actors.ray_runtime import ray_runtime
from arc_common.errors import BadInput


class _SharedRuntime:
    """The first user starts Ray or joins the cluster, and the last one shuts it down."""

    def __init__(self) -> None:
        self._lock, self._users, self._stack = threading.Lock(), 0, ExitStack()
        self._address: str | None = None
        # Ray's processes die with the thread that started them, and this thread does not end.
        self._lasting_thread = ThreadPoolExecutor(1, "ray")
        self._starting_thread: int | None = None
        # Only on Linux do Ray's processes die with the driver when they are outside its group.
        if sys.platform == "linux":
            os.register_at_fork(after_in_child=self._leave_process_group)

    @contextmanager
    def __call__(self, address: str | None) -> Iterator[None]:
        with self._lock:
            if self._users and address != self._address:
                raise BadInput("runs that overlap in one process must have the same ray_address")
            self._address = address
            if not self._users and threading.current_thread() is threading.main_thread():
                self._start(address)
            elif not self._users:
                self._lasting_thread.submit(self._start, address).result()
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._stack.close()

    def _start(self, address: str | None) -> None:
        self._starting_thread = threading.get_ident()
        try:
            self._stack.enter_context(ray_runtime(address))
        finally:
            self._starting_thread = None

    def _leave_process_group(self) -> None:
        """Put each of Ray's processes in a group of its own, for which Ray has no option.

        `timeout`, a shell's `kill %1` and a terminal that closes all signal the driver's whole
        group. Ray must outlast that signal, so that the driver can stop the episodes in order.
        """
        if self._starting_thread == threading.get_ident():
            self._starting_thread = None
            os.setpgid(0, 0)


shared_runtime = _SharedRuntime()
