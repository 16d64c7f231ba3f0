"""A pool of workers, which finds out whose code is to blame when one of them fails."""

import asyncio
import os
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from arc_common.processes.shared_worker import SharedWorker, WorkerDied
from arc_common.user_code import UserCodeFailed

_CLOSING_SECONDS = 5


class ProcessFailed(UserCodeFailed):
    """The code ended its process. Unlike its own errors, this does not say who or when."""


class TookTooLong(ProcessFailed):
    """The code gave no answer in time."""


def memory_limit(megabytes: int | None) -> int:
    """By default a worker may use a quarter of the machine's memory."""
    return (
        megabytes << 20
        if megabytes
        else os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4
    )


class WorkerPool:
    """Each episode has a process to itself until there are `size`, and then they share.

    A worker's state is a cache. An episode that loses its process gets a new one, whose handler
    does not know it and must say so. With `one_at_a_time`, a worker takes requests in turn.
    """

    def __init__(self, handler: str, size: int, one_at_a_time: bool) -> None:
        self._handler, self._size, self._one_at_a_time = handler, size, one_at_a_time
        self._shared: list[SharedWorker] = []
        self._workers: dict[str, SharedWorker] = {}
        # The episodes whose process has died since they last got on.
        self._lost_process: set[str] = set()

    async def ask(
        self,
        episode: str,
        request: object,
        seconds: float | None,
        memory_bytes: int,
        show_output: Callable[[str], None],
    ) -> Any:
        """Return the handler's answer, or None if the episode's state is gone.

        Raise UserCodeFailed if the code raised an error, ran out of time, or ended a process that
        it had to itself after it had lost one before.
        """
        worker = self._worker_for(episode, memory_bytes)
        process = await worker.started()
        async with worker.turn if self._one_at_a_time else nullcontext():
            if not worker.alive:
                return None
            try:
                async with asyncio.timeout(seconds):
                    answer = await worker.ask(episode, request)
            except TimeoutError:
                await process.dump_stack()
                printed, stack = process.take_output()
                show_output(printed)
                await self._retire(worker)
                raise TookTooLong.at(stack, f"it gave no answer within {seconds:g} s") from None
            except WorkerDied as death:
                if episode not in self._lost_process:
                    self._lost_process.add(episode)
                    return None
                printed, stack = process.take_output()
                show_output(printed)
                raise ProcessFailed.at(stack, str(death)) from None
            show_output(process.take_output().text)
        if isinstance(answer, UserCodeFailed):
            if answer.out_of_memory and len(worker.episodes) > 1:
                # The memory may have gone to another episode, so each is tried on its own.
                self._lost_process.add(episode)
                await worker.close()
                return None
            raise answer
        if answer is not None:
            self._lost_process.discard(episode)
        return answer

    async def release(self, episode: str) -> None:
        self._lost_process.discard(episode)
        if worker := self._workers.pop(episode, None):
            worker.forget(episode)
            if not worker.episodes:
                self._shared = [other for other in self._shared if other is not worker]
                if self._one_at_a_time and not worker.busy:
                    await worker.finish(_CLOSING_SECONDS)
                await worker.close()

    async def _retire(self, worker: SharedWorker) -> None:
        """A stuck episode blocks a worker that takes requests in turn. Otherwise it need not."""
        self._shared = [other for other in self._shared if other is not worker]
        if self._one_at_a_time:
            await worker.close()

    def _worker_for(self, episode: str, memory_bytes: int) -> SharedWorker:
        if (worker := self._workers.get(episode)) and worker.alive:
            return worker
        self._shared = [worker for worker in self._shared if worker.alive]
        if episode in self._lost_process or len(self._shared) < self._size:
            worker = SharedWorker(self._handler, memory_bytes)
            self._shared += [] if episode in self._lost_process else [worker]
        else:
            worker = min(self._shared, key=lambda worker: len(worker.episodes))
        worker.episodes.add(episode)
        self._workers[episode] = worker
        return worker
