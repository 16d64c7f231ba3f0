"""The search that may run while an episode's player goes on with other tools."""

import asyncio
from contextlib import suppress
from typing import Any

from arc_agent.services import Sandboxes
from arc_common.errors import ActorLost
from events.searches import Search
from worldmodel.host.requests import SearchRequest

_AGAIN_SECONDS = 0.25
_LOST = "The background search was lost when the run was interrupted."


class Background:
    """Holds one search at most. The log has nothing of its result until the player is told.

    `notice` tells of a search that will have no result, such as one `lost` with an earlier process.
    """

    def __init__(self, sandboxes: Sandboxes, lost: bool) -> None:
        self._sandboxes, self.notice = sandboxes, _LOST if lost else ""
        self.request = SearchRequest()
        self.task: asyncio.Task[Search] | None = None

    @property
    def running(self) -> bool:
        return self.task is not None and not self.task.done()

    def start(self, request: SearchRequest) -> None:
        self.request, self.task = request, asyncio.create_task(self._sandboxes.search(request))

    async def collect(self) -> Search:
        """From here on it is a search like any other, which ends if its caller does."""
        task, self.task = self.task, None
        assert task
        return await task

    async def cancel(self, reason: str) -> None:
        task, self.task = self.task, None
        if task:
            self.notice = f"The background search was cancelled, as {reason}."
            await end_search(self._sandboxes, task)
            # Whatever it raised no longer matters.
            await asyncio.gather(task, return_exceptions=True)


async def end_search(sandboxes: Sandboxes, task: asyncio.Task[Any], spare: bool = False) -> None:
    """Stop the search that a task waits for. With `spare`, the one in the background goes on."""
    try:
        # The message to stop can overtake the search itself, so it is repeated.
        while not task.done():
            with suppress(ActorLost):
                await sandboxes.stop_search(spare)
            await asyncio.wait([task], timeout=_AGAIN_SECONDS)
    finally:
        task.cancel()
