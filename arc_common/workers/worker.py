"""One worker process, as its owner sees it."""

import asyncio
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from arc_common.workers import wire
from arc_common.workers.child import ProcessSettings
from arc_common.workers.fork_server import WorkerForkServer

_KEPT_OUTPUT_BYTES, _STACK_SECONDS = 16_000, 0.2


class WorkerDied(Exception):
    """The message says how the process ended."""


class Worker:
    """Starts at its first request. Each episode has one request under way at most."""

    def __init__(self, server: WorkerForkServer, memory_bytes: int) -> None:
        self.episodes: set[str] = set()
        self.turn = asyncio.Lock()
        self._server, self._memory_bytes = server, memory_bytes
        self._answers: dict[str, asyncio.Future[Any]] = {}
        self._printed = bytearray()
        self._death: str | None = None
        self._pid = 0
        self._started = asyncio.create_task(self._start())

    @property
    def alive(self) -> bool:
        return self._death is None

    async def started(self) -> None:
        await asyncio.shield(self._started)

    async def ask(self, episode: str, request: object) -> Any:
        if self._death is not None:
            raise WorkerDied(self._death)
        answer = self._answers[episode] = asyncio.Future[Any]()
        wire.write(self._writer, (episode, request))
        return await answer

    def forget(self, episode: str) -> None:
        self.episodes.discard(episode)
        if self.alive and self._pid:
            wire.write(self._writer, (episode, None))

    def take_output(self) -> str:
        """Return the end of what the process has printed since the last call."""
        self._read_output()
        text, self._printed = self._printed.decode(errors="replace"), bytearray()
        return text

    async def print_stack(self) -> None:
        with suppress(OSError):
            os.kill(self._pid, signal.SIGUSR1)
        await asyncio.sleep(_STACK_SECONDS)

    async def close(self) -> None:
        with suppress(Exception):
            await self.started()
            self._writer.close()
            await asyncio.shield(self._listening)

    async def _start(self) -> None:
        (ours, theirs), (self._output, their_output) = socket.socketpair(), socket.socketpair()
        settings = ProcessSettings(str(Path.cwd()), dict(os.environ), sys.path, self._memory_bytes)
        with theirs, their_output:
            descriptors = theirs.fileno(), their_output.fileno()
            pid = await asyncio.to_thread(self._server.fork, settings, *descriptors)
        reader, self._writer = await asyncio.open_unix_connection(sock=ours)
        self._output.setblocking(False)
        asyncio.get_running_loop().add_reader(self._output, self._read_output)
        self._pid, self._listening = pid, asyncio.create_task(self._listen(reader))

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    episode, result = await wire.read(reader)
                    if (answer := self._answers.pop(episode, None)) and not answer.done():
                        answer.set_result(result)
        finally:
            self._death = "its process ended"
            self._writer.close()
            status = await asyncio.to_thread(self._server.end, self._pid)
            self._read_output()
            asyncio.get_running_loop().remove_reader(self._output)
            self._output.close()
            if status is not None:
                killed = f"was killed by {signal.Signals(-status).name}" if status < 0 else ""
                self._death = f"its process {killed or f'exited with status {status}'}"
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_exception(WorkerDied(self._death))

    def _read_output(self) -> None:
        with suppress(OSError):
            if chunk := self._output.recv(2**20):
                self._printed += chunk
                del self._printed[:-_KEPT_OUTPUT_BYTES]
            else:
                asyncio.get_running_loop().remove_reader(self._output)
