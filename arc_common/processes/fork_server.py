"""A process that forks workers. They share its loaded libraries, so each starts in milliseconds.

An actor cannot fork itself safely, because it has threads. The server ends all of its workers when
its owner closes it or dies. It is spoken to in JSON, so nothing is ever unpickled from it.
"""

import faulthandler
import gc
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from arc_common.processes.forks import fork, private_connections

# A server that has died is started again, up to this many times for one fork.
_STARTS = 3
# A scheduler sends these to every process at once, but it is the driver that stops a run.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class ForkServer:
    """`arguments` make Python run a program that calls `serve`. It starts with the first fork.

    The methods block for a moment, and may be called from any thread.
    """

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self._command, self._environment = [sys.executable, *arguments], environment
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def fork(self, settings: object) -> tuple[int, socket.socket, socket.socket]:
        """Return a new worker's id, its connection, and a socket that gives what it prints."""
        (ours, theirs), (output, their_output) = socket.socketpair(), socket.socketpair()
        with self._lock, theirs, their_output:
            for _ in range(_STARTS):
                if not self._process:
                    self._start()
                try:
                    pid = self._ask({"fork": settings}, theirs.fileno(), their_output.fileno())
                    return pid, ours, output
                except (OSError, EOFError):
                    self._stop()
        ours.close()
        output.close()
        raise ChildProcessError("no process could be started")

    def end(self, pid: int) -> int | None:
        """Kill a worker if it still runs, and return its exit status, which is -N for signal N."""
        with self._lock, suppress(OSError, EOFError):
            status: int | None = self._ask({"end": pid})
            return status
        return None

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _ask(self, command: dict[str, object], *descriptors: int) -> Any:
        self._commands.send_bytes(json.dumps(command).encode())
        if descriptors:
            socket.send_fds(self._socket, [b"."], descriptors)
        return json.loads(self._commands.recv_bytes())

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._commands: Connection[Any, Any] = Connection(os.dup(self._socket.fileno()))
        with theirs:
            self._process = subprocess.Popen(
                self._command,
                env=self._environment,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                # It must outlive a kill of its owner's group, to clear the workers away.
                start_new_session=True,
            )

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            self._commands.close()
            self._socket.close()
            process.wait()


def serve(work: Callable[[Any, int], object], tidy: Callable[[int], object] = lambda _: 0) -> None:
    """Each worker runs `work(settings, connection)`. `tidy(pid)` is called once it has ended."""
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
    control = socket.socket(fileno=os.dup(0))
    commands: Connection[Any, Any] = Connection(os.dup(0))
    private_connections.update((control, commands))
    # Standard output leads nowhere, and from now on so does standard input.
    os.dup2(1, 0)
    gc.freeze()
    workers: set[int] = set()

    def end(pid: int) -> int:
        workers.remove(pid)
        for kill in (os.kill, os.killpg):
            with suppress(OSError):
                kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        tidy(pid)
        return status

    with suppress(EOFError, OSError):
        while True:
            command = json.loads(commands.recv_bytes())
            if "end" in command:
                answer = end(command["end"]) if command["end"] in workers else None
            else:
                connection, output = socket.recv_fds(control, 1, 2)[1]
                answer = fork(partial(_begin, partial(work, command["fork"], connection), output))
                workers.add(answer)
                os.close(connection)
                os.close(output)
            commands.send_bytes(json.dumps(answer).encode())
    for pid in list(workers):
        end(pid)


def _begin(work: Callable[[], object], output: int) -> None:
    os.setpgid(0, 0)
    for standard in (1, 2):
        os.dup2(output, standard)
    os.close(output)
    # The owner reads from the output where a worker crashed, or where it hangs.
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)
    work()
