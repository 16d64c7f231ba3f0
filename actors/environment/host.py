"""The Environment actor."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass

from actors.messages import Lacks
from arc_common.errors import Fault
from arc_games.catalogue import GameSource
from arc_games.local import LocalPlay
from arc_games.service.http import HttpRequest, HttpResponse, exchange
from events.types import ActionRefused, ActionRequested, FrameObserved, Step

STEP_SECONDS = 300


@dataclass(frozen=True)
class Rebuild:
    source: GameSource
    timeline: tuple[Step, ...]


class EnvironmentHost:
    def __init__(self) -> None:
        self._plays: dict[str, LocalPlay] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def play(
        self, stream: str, request: ActionRequested, rebuild: Rebuild | None
    ) -> FrameObserved | ActionRefused | Lacks:
        """Asking again for the same step gives the same frame, and plays nothing."""
        async with self._locks[stream]:
            seconds = STEP_SECONDS + (len(rebuild.timeline) if rebuild else 0)
            try:
                async with asyncio.timeout(seconds):
                    return await asyncio.to_thread(self._play, stream, request, rebuild)
            except TimeoutError:
                raise Fault(f"the game gave no frame within {seconds} s") from None

    def _play(
        self, stream: str, request: ActionRequested, rebuild: Rebuild | None
    ) -> FrameObserved | ActionRefused | Lacks:
        if rebuild:
            self._plays[stream] = LocalPlay(rebuild.source, rebuild.timeline)
        play = self._plays.get(stream)
        if play and (play.last.step, play.last.action) == (request.step, request.action):
            return play.last
        return play.act(request.action) if play and play.last.step == request.step - 1 else Lacks()

    async def exchange(self, request: HttpRequest) -> HttpResponse:
        return await exchange(request)

    async def release(self, stream: str) -> None:
        self._plays.pop(stream, None)
        self._locks.pop(stream, None)
