"""The Planner actor. There is one on each node, so it knows which of its cores are idle."""

import asyncio
import os
from dataclasses import asdict, dataclass
from typing import Literal

from actors.messages import Lacks
from actors.sandboxes import SandboxPool, Sync, read_reply
from configs.schema import SandboxSettings
from events.searches import Search
from events.values import CodeError
from worldmodel.search.planning import Method

MOST_WORKERS, _WARM_SANDBOXES = 16, 32


@dataclass(frozen=True)
class SearchOrder:
    """Without `workers`, the search takes the cores that no other search is using."""

    operation: Literal["search", "experiment"] = "search"
    seconds: float = 30
    max_edges: int | None = None
    goal: str | None = None
    heuristic: str | None = None
    use_heuristic: bool = True
    method: Method = "auto"
    workers: int | None = None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class PlannerHost:
    def __init__(self, settings: SandboxSettings) -> None:
        self._pool = SandboxPool(settings, min(settings.warm, _WARM_SANDBOXES))
        self._busy_cores = 0
        # Searches share the cores rather than queue for them; only memory makes one wait.
        memory_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
        self._room = asyncio.Semaphore(max(2, memory_mb // settings.memory_mb - 1))

    async def search(self, sync: Sync, order: SearchOrder) -> Search | Lacks:
        async with self._room:
            workers = order.workers or min(max(usable_cores() - self._busy_cores, 1), MOST_WORKERS)
            self._busy_cores += workers
            try:
                request = asdict(order) | {"workers": workers}
                reply = await self._pool.ask(sync, request, order.seconds)
            finally:
                self._busy_cores -= workers
        if isinstance(reply, Lacks):
            return reply
        result = read_reply(Search, reply)
        return (
            Search(outcome="error", errors=(result,)) if isinstance(result, CodeError) else result
        )

    async def release(self, stream: str) -> None:
        await self._pool.release(stream)

    async def close(self) -> None:
        await self._pool.close()
