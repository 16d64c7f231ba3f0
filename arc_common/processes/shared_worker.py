"""A worker that several episodes may ask at once."""

import asyncio
from contextlib import suppress
from typing import Any

from arc_common.errors import Fault
from arc_common.processes import wire
from arc_common.processes.episode_host import present_settings, server_for
from arc_common.processes.worker import Worker, describe_exit


class WorkerDied(Exception):
    """The message says how the process ended."""


class SharedWorker:
    """It can be asked once it has `started`. Each episode has one request under way at most."""

    def __init__(self, handler: str, memory_bytes: int) -> None:
        self.episodes: set[str] = set()
        self.turn = asyncio.Lock()
        self._answers: dict[str, asyncio.Future[Any]] = {}
        self._death: str | None = None
        self._worker: Worker | None = None
        self._started = asyncio.create_task(self._start(handler, memory_bytes))

    @property
    def alive(self) -> bool:
        return self._death is None

    @property
    def busy(self) -> bool:
        return bool(self._answers)

    async def started(self) -> Worker:
        return await asyncio.shield(self._started)

    async def ask(self, episode: str, request: object) -> Any:
        if self._death is not None:
            raise WorkerDied(self._death)
        answer = self._answers[episode] = asyncio.Future[Any]()
        self._send(episode, request)
        return await answer

    def forget(self, episode: str) -> None:
        self.episodes.discard(episode)
        self._send(episode, None)

    async def finish(self, seconds: float) -> None:
        """Give the worker time to forget its episodes, after which it ends by itself."""
        with suppress(Exception):
            (await self.started()).writer.write_eof()
            await asyncio.wait([self._listening], timeout=seconds)

    async def close(self) -> None:
        with suppress(Exception):
            (await self.started()).writer.close()
            await asyncio.shield(self._listening)

    def _send(self, episode: str, request: object) -> None:
        if self.alive and self._worker:
            self._worker.writer.write(wire.pack((episode, request)))

    async def _start(self, handler: str, memory_bytes: int) -> Worker:
        try:
            self._worker = await Worker.start(server_for(handler), present_settings(memory_bytes))
        except ChildProcessError as error:
            self._death = str(error)
            raise Fault(f"{error} for a game or a plug-in") from None
        self._listening = asyncio.create_task(self._listen(self._worker))
        return self._worker

    async def _listen(self, worker: Worker) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    episode, result = await wire.read(worker.reader)
                    if (answer := self._answers.pop(episode, None)) and not answer.done():
                        answer.set_result(result)
        finally:
            self._death = describe_exit(None)
            self._death = await worker.close()
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_exception(WorkerDied(self._death))
