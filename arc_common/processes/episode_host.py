"""The program of the workers that run games and plug-ins. Each serves any number of episodes.

Its argument is the import path of the Handler class.
"""

import asyncio
import importlib
import os
import pkgutil
import resource
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol, TypedDict

from arc_common.packages import PACKAGES, ROOT
from arc_common.processes import wire
from arc_common.processes.fork_server import STOP_SIGNALS, ForkServer, serve
from arc_common.user_code import UserCodeFailed

_THREADS = 1024


class Handler(Protocol):
    """Does a worker's job for each of its episodes."""

    async def handle(self, episode: str, request: Any) -> object: ...

    def forget(self, episode: str) -> None: ...


class ProcessSettings(TypedDict):
    """What a worker takes over from its owner, as it is at the moment of the fork."""

    folder: str
    variables: dict[str, str]
    import_path: list[str]
    memory_bytes: int


def present_settings(memory_bytes: int) -> ProcessSettings:
    return ProcessSettings(
        folder=str(Path.cwd()),
        variables=dict(os.environ),
        import_path=list(map(str, sys.path)),
        memory_bytes=memory_bytes,
    )


@cache
def server_for(handler: str) -> ForkServer:
    """A process has one server for each kind of worker, which lives as long as it does."""
    path = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
    # Sets of strings then iterate alike in every worker, so a rebuilt game does what it did.
    environment = os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"}
    return ForkServer(["-uPm", __name__, handler], environment)


def _work(handler: Handler, settings: ProcessSettings, connection: int) -> None:
    os.chdir(settings["folder"])
    os.environ.clear()
    os.environ.update(settings["variables"])
    sys.path[:] = settings["import_path"]
    # Unlike a limit on the address space, this one lets a GPU library reserve its ranges.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (settings["memory_bytes"],) * 2)
    # The worker outlasts these signals, but the user's code must be able to end its own children.
    _on_stop_signals(lambda *_: None)
    os.register_at_fork(after_in_child=partial(_on_stop_signals, signal.SIG_DFL))
    asyncio.run(_answer_requests(handler, socket.socket(fileno=connection)))


def _on_stop_signals(handler: Any) -> None:
    for stop in STOP_SIGNALS:
        signal.signal(stop, handler)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)


async def _answer_requests(handler: Handler, connection: socket.socket) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    reader, writer = await asyncio.open_unix_connection(sock=connection)
    running: dict[str, asyncio.Task[None]] = {}

    async def answer(episode: str, request: object) -> None:
        try:
            writer.write(wire.pack((episode, await handler.handle(episode, request))))
        except UserCodeFailed as error:
            writer.write(wire.pack((episode, error)))
        except BaseException as error:
            writer.write(wire.pack((episode, UserCodeFailed.of(error))))

    while True:
        try:
            episode, request = await wire.read(reader)
        except (EOFError, OSError):
            # A thread of the user's may be stuck, so the process does not wait for its threads.
            os._exit(0)
        if request is not None:
            running[episode] = asyncio.create_task(answer(episode, request))
        elif task := running.pop(episode, None):
            task.cancel()
            handler.forget(episode)


if __name__ == "__main__":
    # Once they are loaded, a user's file of the same name cannot hide one of our packages.
    for package in PACKAGES:
        importlib.import_module(package)
    serve(partial(_work, pkgutil.resolve_name(sys.argv[1])()))
