"""The Environment actor. It runs local games, or is the run's gateway to the ARC service."""

import asyncio
from collections import defaultdict
from typing import Any

from actors import messages as m
from actors.actor import Actor, Message
from actors.clients import RecorderClient
from arc_common.errors import Fault
from arc_games.local import LocalGame
from arc_games.service.card import close_card, open_card
from arc_games.service.gateway import HttpGateway
from events.run import Run
from events.types import RUN_STREAM, ActionRefused, FrameObserved

STEP_SECONDS = 300


class Environment(Actor):
    def __init__(self) -> None:
        self._games: dict[str, LocalGame] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._gateway: HttpGateway | None = None

    async def handle(self, message: Message[Any]) -> object:
        match message:
            case m.PlayAction():
                return await self._play_in_time(message)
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
            case m.CloseCard(access):
                return await close_card(await self._connect(access), access.config)
            case m.Release(stream):
                self._games.pop(stream, None)
                self._locks.pop(stream, None)
            case _:
                raise self.not_understood(message)
        return None

    async def _play_in_time(
        self, message: m.PlayAction
    ) -> FrameObserved | ActionRefused | m.CacheMiss:
        async with self._locks[message.stream]:
            seconds = STEP_SECONDS + (len(message.history.timeline) if message.history else 0)
            try:
                async with asyncio.timeout(seconds):
                    return await asyncio.to_thread(self._play, message)
            except TimeoutError:
                raise Fault(f"the game gave no frame within {seconds} s") from None

    def _play(self, message: m.PlayAction) -> FrameObserved | ActionRefused | m.CacheMiss:
        if history := message.history:
            self._games[message.stream] = LocalGame(history.source, history.timeline)
        game, request = self._games.get(message.stream), message.request
        if game and (game.last.step, game.last.action) == (request.step, request.action):
            return game.last
        if game and game.last.step == request.step - 1:
            return game.act(request.action)
        return m.CacheMiss()

    async def _connect(self, access: m.ServiceAccess) -> HttpGateway:
        """The card and the cookies come from the run's stream, which this actor then writes."""
        async with self._locks[RUN_STREAM]:
            if not self._gateway:
                recorder = RecorderClient(access.recorder)
                journal = recorder.journal(RUN_STREAM, Run(), await recorder.read(RUN_STREAM))
                self._gateway = HttpGateway(access.config.service, access.key, journal)
        return self._gateway
