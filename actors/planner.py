"""The Planner actor. There is one on each node, so it knows which of the node's cores are idle."""

import asyncio
import os
import sys
from dataclasses import asdict
from typing import Any

from actors import messages as m
from actors.actor import Actor, Message
from configs.schema import SandboxSettings
from events.searches import Search
from events.values import CodeError
from worldmodel.host.history import HistoryUpdate
from worldmodel.host.pool import SandboxPool
from worldmodel.host.requests import MOST_WORKERS, SearchRequest
from worldmodel.host.results import read_search
from worldmodel.sandbox.client import sandbox_environment

# The other episodes' sandboxes are rebuilt from the histories that the pool keeps.
_WARM_SANDBOXES = 32


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


async def _compile_for_later_sandboxes() -> None:
    """What a sandbox compiles ends with it. What this compiles is kept beside the package."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-Pc", "import worldmodel.search.tuned.kernels"),
        env=sandbox_environment(),
        stderr=asyncio.subprocess.DEVNULL,
    )
    await process.wait()


class Planner(Actor):
    def __init__(self, settings: SandboxSettings) -> None:
        self._pool = SandboxPool(settings, min(settings.warm, _WARM_SANDBOXES))
        self._busy_cores = 0
        # Searches share the cores and do not queue for them. Only a lack of memory makes one wait.
        memory_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
        self._room = asyncio.Semaphore(max(2, memory_mb // settings.memory_mb - 1))
        self._compiling: asyncio.Task[None] | None = None
        self._waiting: dict[str, asyncio.Timeout] = {}

    async def handle(self, message: Message[Any]) -> object:
        match message:
            case m.RunSearch(update, request):
                return await self._search(update, request)
            case m.Release(stream):
                if waiting := self._waiting.pop(stream, None):
                    waiting.reschedule(0)
                await self._pool.release(stream)
            case m.Close():
                await self._pool.close()
                if self._compiling:
                    await self._compiling
            case _:
                raise self.not_understood(message)
        return None

    async def _search(self, update: HistoryUpdate, request: SearchRequest) -> Search | m.CacheMiss:
        try:
            async with asyncio.timeout(None) as self._waiting[update.stream]:
                await self._room.acquire()
        except TimeoutError:
            return Search(outcome="error", errors=(CodeError(message="the search was stopped"),))
        finally:
            self._waiting.pop(update.stream, None)
        workers = request.workers or min(max(usable_cores() - self._busy_cores, 1), MOST_WORKERS)
        self._busy_cores += workers
        try:
            message = asdict(request) | {"workers": workers, "helpers": update.helpers}
            response = await self._pool.ask(update, message, request.seconds)
        finally:
            self._busy_cores -= workers
            self._room.release()
        if response and response.get("tuned") and not self._compiling:
            self._compiling = asyncio.create_task(_compile_for_later_sandboxes())
        return m.CacheMiss() if response is None else read_search(response)
