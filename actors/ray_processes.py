"""Decides which processes an embedded Ray starts, and how they live and end.

Ray has no options for this, so parts of its start are replaced. Its version is pinned.
"""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
# Its input closes when the driver dies, however that happens.
_GUARD = ["/bin/sh", "-c", "trap '' INT TERM HUP; read _; kill -s KILL 0"]
# Each is a Python process that imports all of Ray, for dashboards, logs, scaling or pip.
_UNUSED_STARTS = ("start_api_server", "start_monitor", "start_log_monitor", "start_reaper_process")
# The raylet insists on two more, its agents, so they are idle. To Ray, port -1 is one not in use.
_IDLE = f'/bin/sh -c "exec sleep {2**31 - 1}"'
_IDLE_AGENTS = (
    *(f"--{agent}_agent_command={_IDLE}" for agent in ("dashboard", "runtime_env")),
    *(f"--{port}_port=-1" for port in ("metrics_agent", "metrics_export", "runtime_env_agent")),
    "--dashboard_agent_listen_port=-1",
)
# Ray would start a worker for each core, where a run of one game has five actors.
_READY_WORKERS = f"--num_prestart_python_workers={min(os.cpu_count() or 1, 5)}"

# An object, the name of its attribute, and what stands there while Ray starts.
Replacement = tuple[object, str, object]


@contextmanager
def own_processes() -> Iterator[list[Replacement]]:
    """A Ray that starts with these replacements ends with this block, or with the driver."""
    from ray._private import services
    from ray._private.node import Node

    with _Process(0, _GUARD, stdin=subprocess.PIPE) as guard:
        try:
            yield [
                (services, "ConsolePopen", partial(_Process, guard.pid)),
                *((Node, name, do_nothing) for name in _UNUSED_STARTS),
            ]
        finally:
            with suppress(OSError):
                os.killpg(guard.pid, signal.SIGKILL)


def do_nothing(*arguments: object, **options: object) -> None:
    pass


class _Process(subprocess.Popen[bytes]):
    """Is deaf to the signals that stop a run, as are the processes that it starts.

    Schedulers signal every process of a job at once. Ray and the actors must outlast that, so
    that the driver can stop the episodes in order.
    """

    def __init__(self, group: int, command: list[str], **options: Any) -> None:
        if Path(command[0]).name == "raylet":
            # Of two values for a flag, the later one counts.
            command = [*command, *_IDLE_AGENTS, _READY_WORKERS]
        # Ray's own hook would end the process with the thread that starts it.
        options |= {"preexec_fn": None, "process_group": group}
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            super().__init__(command, **options)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def terminate(self) -> None:
        self.kill()
