"""Begins a run's episodes, and assigns them to the Deliberators that play them."""

import asyncio
import signal
import socket
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import structlog

from actors import messages as m
from actors.clients import RecorderClient
from actors.pools import ActorPools
from arc_schema.driver.forwarding import forward
from arc_schema.driver.preflight import Setup
from arc_schema.driver.roster import Roster
from arc_schema.driver.supervision import ShowProgress, Supervisor
from arc_schema.driver.tool_server import ToolServer
from events import types as e
from events.endings import PASSING_FAULTS
from events.episode import Episode
from events.folds.lifecycle import Lifecycle
from events.values import GameInfo
from scoring.report import score_attempt


@dataclass(frozen=True)
class Opening:
    """How a run starts, resumes or forks, which differ in nothing else.

    `known` holds the streams that are in the log already, and `events` are added to each stream.
    A fork's stream begins with the `inherited` records.
    """

    events: Mapping[str, Sequence[e.Event]]
    known: Mapping[str, Lifecycle] = field(default_factory=dict)
    inherited: Sequence[e.Record] = ()


class Coordinator:
    def __init__(self, setup: Setup, pools: ActorPools, show: ShowProgress) -> None:
        self._setup, self._pools = setup, pools
        self._recorder, self._roster = RecorderClient(pools.recorder), Roster(setup.games)
        self._service: m.OnService | None = None
        self._supervisor = Supervisor(pools.deliberators, self._recorder, show)

    async def play(self, opening: Opening, listener: socket.socket) -> None:
        """Play every game to its end. Ctrl-C stops the episodes in order, for a later resume."""
        try:
            await self._open(opening)
            server = ToolServer(partial(forward, self._roster, self._pools))
            async with server.serving(listener):
                await self._open_card()
                with self._supervisor.watching():
                    await self._play_games()
            await self._close_card()
        finally:
            await self._pools.close()

    async def _open(self, opening: Opening) -> None:
        events, episodes = dict(opening.events), self._roster.episodes
        await self._append(e.RUN_STREAM, events.pop(e.RUN_STREAM))
        episodes.update(opening.known)
        for stream, new in events.items():
            episodes[stream] = await self._append(stream, new, opening.inherited)
        waiting = [game for game in self._setup.games if not self._roster.attempts(game.game_id)]
        config = self._setup.config
        for entry in await asyncio.gather(
            *(self._begin(game, config.model_for(game.game_id)) for game in waiting)
        ):
            episodes[entry.stream] = entry

    async def _append(
        self, stream: str, events: Sequence[e.Event], inherited: Sequence[e.Record] = ()
    ) -> Lifecycle:
        stored = await self._recorder.read(stream)
        journal = self._recorder.journal(stream, Lifecycle(stream), stored)
        journal.extend(inherited)
        await journal.record(*events)
        return journal.state

    async def _begin(self, game: GameInfo, player: str) -> Lifecycle:
        attempt = (
            max((entry.attempt for entry in self._roster.attempts(game.game_id)), default=0) + 1
        )
        policy = self._setup.players[player].policy(self._setup.config)
        started = e.EpisodeStarted(game=game, attempt=attempt, model=player, policy=policy)
        stream = e.stream_name(game.game_id, attempt)
        journal = self._recorder.journal(stream, Lifecycle(stream), [])
        await journal.record(started)
        return journal.state

    async def _play_games(self) -> None:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self._supervisor.stop)
        games = [asyncio.create_task(self._play_game(game)) for game in self._setup.games]
        try:
            await asyncio.gather(*games)
        except Exception:
            # Only the log's own failure gets this far, and nothing may be done unrecorded.
            self._supervisor.stop()
            await asyncio.gather(*games, return_exceptions=True)
            raise

    async def _play_game(self, game: GameInfo) -> None:
        attempts = self._roster.attempts(game.game_id)
        for entry in attempts:
            if not entry.ending:
                await self._play_episode(entry)
        if len(attempts) == 1 and (player := await self._fallback_player(attempts[0])):
            second = await self._begin(game, player)
            self._roster.episodes[second.stream] = second
            await self._play_episode(second)

    async def _fallback_player(self, first: Lifecycle) -> str | None:
        """Schema's rule is that a first attempt which ends under the mark is played again.

        An attempt that was interrupted has not had its chance yet, and waits for a resume.
        """
        fallback, ending = self._setup.config.fallback, first.ending
        if not fallback or not ending or first.fork or self._supervisor.stopped.is_set():
            return None
        if ending.cause in ("stopped", *PASSING_FAULTS):
            return None
        stored = await self._recorder.read(first.stream)
        score = score_attempt(Episode.of(first.stream, stored)).score
        if score is None or score >= fallback.below:
            return None
        return None if await self._pools.recorder.send(m.IsOutOfMoney()) else fallback.model

    async def _play_episode(self, entry: Lifecycle) -> None:
        deliberator = self._pools.deliberator(self._roster.number_of(entry.game))
        entry.ending = await self._supervisor.play(deliberator, partial(self._assignment, entry))

    def _assignment(self, entry: Lifecycle) -> m.PlayEpisode:
        setup, game = self._setup, entry.game
        return m.PlayEpisode(
            stream=entry.stream,
            run_id=str(setup.folder),
            config=setup.config,
            game=self._service or setup.sources[game.game_id],
            players=setup.players_for(game.game_id, entry.model),
            peers=self._pools.peers(self._roster.number_of(game)),
        )

    async def _open_card(self) -> None:
        if key := self._setup.service_key:
            access = m.ServiceAccess(self._setup.config, key, self._pools.recorder)
            card = await self._pools.environments[0].send(m.OpenCard(access))
            structlog.get_logger().info("scorecard", url=card.url)
            self._service = m.OnService(access, card.card_id)

    async def _close_card(self) -> None:
        """After Ctrl-C the card stays open, for a resume. Ctrl-C also ends a failing closing."""
        if not self._service or self._supervisor.stopped.is_set():
            return
        closing = asyncio.create_task(
            self._pools.environments[0].send(m.CloseCard(self._service.access))
        )
        stopped = asyncio.create_task(self._supervisor.stopped.wait())
        await asyncio.wait([closing, stopped], return_when=asyncio.FIRST_COMPLETED)
        stopped.cancel()
        if not closing.cancel() and (cause := closing.result()):
            structlog.get_logger().warning(
                "the scorecard is not closed; a resume tries again", cause=cause
            )
