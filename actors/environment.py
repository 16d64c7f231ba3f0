"""The Environment actor. It runs local games, or is the run's gateway to the ARC service."""

import asyncio
from collections import defaultdict
from typing import Any

from actors import messages as m
from actors.actor import Actor, Message
from actors.clients import RecorderClient
from arc_common.processes.pool import WorkerPool, memory_limit
from arc_common.user_code import UserCodeFailed
from arc_games.arc.service.card import close_card, open_card, refresh_card
from arc_games.arc.service.gateway import HttpGateway
from arc_games.local import GAME_HANDLER
from events.run import Run
from events.types import RUN_STREAM

_GAME_PROCESSES = 16
_LOADING_FACTOR, _SECONDS_PER_OLD_STEP = 2, 1


class Environment(Actor):
    def __init__(self) -> None:
        self._games = WorkerPool(GAME_HANDLER, _GAME_PROCESSES, one_at_a_time=True)
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._gateway: HttpGateway | None = None

    async def handle(self, message: Message[Any]) -> object:
        match message:
            case m.PlayAction():
                return await self._play(message)
            case m.WaitForTurn(access):
                await (await self._connect(access)).wait_for_turn()
            case m.SendRequest(access, request):
                return await (await self._connect(access)).send(request)
            case m.PauseRequests(access, seconds):
                await (await self._connect(access)).pause(seconds)
            case m.RecallResponse(access, stream, step):
                return await (await self._connect(access)).recall(stream, step)
            case m.OpenCard(access):
                return await open_card(await self._connect(access), access.config)
            case m.RefreshCard(access, game_id, idle):
                return await refresh_card(await self._connect(access), access.config, game_id, idle)
            case m.CloseCard(access):
                return await close_card(await self._connect(access), access.config)
            case m.Release(stream):
                self._locks.pop(stream, None)
                await self._games.release(stream)
            case _:
                raise self.not_understood(message)
        return None

    async def _play(self, message: m.PlayAction) -> m.Played:
        history, printed = message.history, list[str]()
        seconds = message.seconds
        if history:
            seconds = seconds * _LOADING_FACTOR + len(history.timeline) * _SECONDS_PER_OLD_STEP
        request, memory = (message.request, history), memory_limit(message.memory_mb)
        # A dead Deliberator's last message may still be under way when its successor sends one.
        async with self._locks[message.stream]:
            try:
                outcome = await self._games.ask(
                    message.stream, request, seconds, memory, printed.append
                )
            except UserCodeFailed as failure:
                outcome = failure
        return m.Played(outcome or m.CacheMiss(), "".join(printed))

    async def _connect(self, access: m.ServiceAccess) -> HttpGateway:
        """The card comes from the run's stream, which this actor then writes."""
        async with self._locks[RUN_STREAM]:
            if not self._gateway:
                recorder = RecorderClient(access.recorder)
                journal = recorder.journal(RUN_STREAM, Run(), await recorder.read(RUN_STREAM))
                cookies = await recorder.read_cookies()
                self._gateway = HttpGateway(
                    access.config.service, access.key, journal, cookies, recorder.keep_cookies
                )
        return self._gateway
