"""A worker for code that is not asynchronous."""

import asyncio
import sys
import threading
import weakref
from functools import cache
from typing import Any
from uuid import uuid4

from arc_common.processes.pool import WorkerPool, memory_limit


class BlockingClient:
    """It has a worker to itself until it is collected. What the worker prints is dropped."""

    def __init__(self, handler: str) -> None:
        self._loop, self._pool = _background(handler)
        self._key = uuid4().hex
        weakref.finalize(self, _release, self._loop, self._pool, self._key).atexit = False

    def ask(self, request: object) -> Any:
        """Do as `WorkerPool.ask` does, with no limit on the time."""
        asking = self._pool.ask(self._key, request, None, memory_limit(None), lambda _: None)
        return asyncio.run_coroutine_threadsafe(asking, self._loop).result()


@cache
def _background(handler: str) -> tuple[asyncio.AbstractEventLoop, WorkerPool]:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop, WorkerPool(handler, sys.maxsize, one_at_a_time=True)


def _release(loop: asyncio.AbstractEventLoop, pool: WorkerPool, key: str) -> None:
    asyncio.run_coroutine_threadsafe(pool.release(key), loop)
