"""The main loop of a worker process."""

import asyncio
import faulthandler
import os
import resource
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from arc_common.user_code import UserCodeFailed
from arc_common.workers import wire

_THREADS = 1024


class Handler(Protocol):
    """Does a worker's job for each of its episodes."""

    async def handle(self, episode: str, request: Any) -> object: ...

    def forget(self, episode: str) -> None: ...


@dataclass(frozen=True)
class ProcessSettings:
    """What a worker takes over from its owner, as it is at the moment of the fork."""

    folder: str
    variables: dict[str, str]
    import_path: list[str]
    memory_bytes: int

    def apply(self) -> None:
        os.chdir(self.folder)
        os.environ.clear()
        os.environ.update(self.variables)
        sys.path[:] = self.import_path
        # Unlike a limit on the address space, this one lets a GPU library reserve its ranges.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (self.memory_bytes, self.memory_bytes))


def run(handler: Handler, requests: int, output: int, settings: ProcessSettings) -> None:
    for standard in (1, 2):
        os.dup2(output, standard)
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)
    settings.apply()
    asyncio.run(_serve(handler, socket.socket(fileno=requests)))


async def _serve(handler: Handler, connection: socket.socket) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    reader, writer = await asyncio.open_unix_connection(sock=connection)
    running: dict[str, asyncio.Task[None]] = {}

    async def answer(episode: str, request: object) -> None:
        try:
            wire.write(writer, (episode, await handler.handle(episode, request)))
        except UserCodeFailed as error:
            wire.write(writer, (episode, error))
        except BaseException as error:
            wire.write(writer, (episode, UserCodeFailed.of(error)))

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
