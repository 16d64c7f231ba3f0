"""Waits while a cluster's memory monitor kills workers.

Ray restarts such an actor, and tells its callers only that it is unavailable.
"""

import asyncio
import threading
import time
from concurrent.futures import Future
from functools import lru_cache

import structlog

_CALM_SECONDS = 10


async def wait_for_memory() -> bool:
    """Return once no worker has been killed for memory for a while. Say whether one had been."""
    waited = False
    while time.time() - await asyncio.wrap_future(_ask(int(time.time()))) < _CALM_SECONDS:
        waited = True
        _warn(int(time.time()) // 60)
        await asyncio.sleep(1)
    return waited


@lru_cache(maxsize=1)
def _ask(second: int) -> Future[float]:
    """All the episodes that ask in one second get one answer.

    A dead head never answers, and Ray's call has no time limit. It gets a daemon thread, because
    the loop and the process would both wait at their end for a thread of the loop's own.
    """
    answer = Future[float]()
    # One episode that is cancelled must not cancel the answer for the others.
    answer.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            answer.set_result(_last_kill())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer


def _last_kill() -> float:
    from ray._private.state import state
    from ray.core.generated.common_pb2 import NODE_OUT_OF_MEMORY  # type: ignore[attr-defined]
    from ray.core.generated.gcs_pb2 import WorkerTableData  # type: ignore[attr-defined]

    table = state._connect_and_get_accessor().get_worker_table()
    workers = map(WorkerTableData.FromString, table)
    kills = [worker.end_time_ms for worker in workers if worker.exit_type == NODE_OUT_OF_MEMORY]
    return float(max(kills, default=0)) / 1000


@lru_cache(maxsize=1)
def _warn(minute: int) -> None:
    structlog.get_logger().warning(
        "Ray is killing actors because memory is short. The episodes wait until it is free."
    )
