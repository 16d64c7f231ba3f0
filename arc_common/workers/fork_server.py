"""Forks workers. They share the libraries that it has loaded, so each starts in milliseconds.

An actor cannot fork itself safely, because it has threads. When the owner of this server dies,
the server ends all of its workers.
"""

import gc
import importlib
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from arc_common.errors import Fault
from arc_common.packages import PACKAGES, ROOT
from arc_common.workers import child

# A server that has died is started again, up to this many times for one fork.
_STARTS = 3


class WorkerForkServer:
    """`handler` is the import path of the workers' Handler class. The methods block briefly."""

    def __init__(self, handler: str) -> None:
        self._handler, self._lock = handler, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def fork(self, settings: child.ProcessSettings, requests: int, output: int) -> int:
        with self._lock:
            for _ in range(_STARTS):
                if not self._process:
                    self._start()
                try:
                    self._commands.send(settings)
                    socket.send_fds(self._socket, [b"."], [requests, output])
                    return int(self._commands.recv())
                except (OSError, EOFError):
                    self._process = None
        raise Fault("no process could be started for a game or a plug-in")

    def end(self, pid: int) -> int | None:
        """Kill a worker if it still runs, and return its exit status, which is -N for signal N."""
        with self._lock, suppress(OSError, EOFError):
            self._commands.send(pid)
            status: int | None = self._commands.recv()
            return status
        return None

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._commands: Connection[Any, Any] = Connection(os.dup(self._socket.fileno()))
        path = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-uPm", __name__, str(theirs.fileno()), self._handler],
                env=os.environ | {"PYTHONPATH": path},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                # Ctrl-C in the terminal is for the driver, which stops the run in order.
                start_new_session=True,
            )


def _serve(control: socket.socket, handler_path: str) -> None:
    # Once they are loaded, a user's file of the same name cannot hide one of our packages.
    for package in PACKAGES:
        importlib.import_module(package)
    handler = pkgutil.resolve_name(handler_path)()
    gc.freeze()
    commands: Connection[Any, Any] = Connection(os.dup(control.fileno()))
    workers: set[int] = set()
    try:
        while True:
            if isinstance(command := commands.recv(), int):
                commands.send(_end(command) if command in workers else None)
                workers.discard(command)
                continue
            requests, output = socket.recv_fds(control, 1, 2)[1]
            if (pid := os.fork()) == 0:
                try:
                    control.close()
                    commands.close()
                    os.setpgid(0, 0)
                    child.run(handler, requests, output, command)
                finally:
                    os._exit(1)
            workers.add(pid)
            os.close(requests)
            os.close(output)
            commands.send(pid)
    except (EOFError, OSError):
        for pid in workers:
            _end(pid)


def _end(pid: int) -> int:
    for kill in (os.kill, os.killpg):
        with suppress(OSError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
