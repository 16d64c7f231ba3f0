"""The driver: plays a run's games side by side, from wherever its log has got to."""

import asyncio
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import structlog
from pydantic import SecretStr

from actors.deliberator.casting import Cast, policy_for
from actors.deliberator.door import Door
from actors.environment.remote import RemotePlay
from actors.environment.service import Service
from actors.episode import loop
from actors.episode.acting import HostedPlay
from actors.episode.limits import out_of_money
from actors.episode.seat import Play, Seat, Stage, Watcher
from actors.hosting.crew import Crew, Team
from actors.recorder.group_commit import GroupCommit
from actors.recorder.journal import Journal
from arc_games.catalogue import GameSource
from configs.schema import Config
from events.readables import write_readables
from events.run import Run
from events.types import RUN_STREAM, EpisodeStarted, Record, stream_name
from events.values import GameInfo
from scoring.report import needs_fallback


@dataclass(frozen=True)
class Setup:
    """All that is settled, and checked, before the first event."""

    config: Config
    folder: Path
    cast: Cast
    games: Sequence[GameInfo]
    sources: dict[str, GameSource]
    service_key: SecretStr | None = None


class Supervisor:
    def __init__(self, setup: Setup, crew: Crew, stored: Sequence[Record], watch: Watcher) -> None:
        self.setup, self.run, self._crew = setup, Run(), crew
        self._recorder = GroupCommit(crew.recorder)
        by_stream: dict[str, list[Record]] = {}
        for record in stored:
            self.run.apply(record)
            by_stream.setdefault(record.stream, []).append(record)
        self._journals = {
            stream: Journal(stream, self.run, self._recorder, records)
            for stream, records in by_stream.items()
        }
        config, key = setup.config, setup.service_key
        calls = asyncio.Semaphore(config.limits.max_concurrent_calls)
        self._stage = Stage(config, setup.folder, setup.cast, Door(self.run), calls, watch)
        self._service = Service(config, key, self.journal(RUN_STREAM)) if key else None
        self._stopped = False

    def journal(self, stream: str) -> Journal:
        if stream not in self._journals:
            self._journals[stream] = Journal(stream, self.run, self._recorder)
        return self._journals[stream]

    async def play(self, begin: Callable[["Supervisor"], None], door: socket.socket) -> None:
        """`begin` adds the events that start, resume or fork the run. Ctrl-C ends it in order."""
        try:
            begin(self)
            for game in self.setup.games:
                if not self.run.attempts(game.game_id):
                    self._start(game, self.setup.config.model_for(game.game_id))
            await self._flush()
            async with self._stage.door.open(door):
                await self._play_games()
        finally:
            await self._recorder.drain()
            await self._crew.close()

    async def _play_games(self) -> None:
        service, host = self._service, self._crew.environments[0]
        if service and (card := self.run.card or await service.open_card(host)):
            structlog.get_logger().info("scorecard", url=card.url)
        games = [
            asyncio.create_task(self._play_game(game, self._crew.team(seat)))
            for seat, game in enumerate(self.setup.games)
        ]

        def stop() -> None:
            self._stopped = True
            for task in games:
                task.cancel()

        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop)
        done, _ = await asyncio.wait(games, return_when=asyncio.FIRST_EXCEPTION)
        if failures := [
            error for task in done if not task.cancelled() and (error := task.exception())
        ]:
            # Only the log's own failure gets this far, and nothing may be done unrecorded.
            stop()
            await asyncio.gather(*games, return_exceptions=True)
            raise failures[0]
        await self._flush()
        # After Ctrl-C the card stays open, for a resume.
        if service and not self._stopped and not self.run.closing:
            # Among the games, so that Ctrl-C also stops a closing that keeps failing.
            games.append(closing := asyncio.create_task(service.close_card(host)))
            with suppress(asyncio.CancelledError):
                await closing

    async def _play_game(self, game: GameInfo, team: Team) -> None:
        config = self.setup.config
        while True:
            episode = self.run.attempts(game.game_id)[-1]
            journal = self.journal(episode.stream)
            write_readables(self.setup.folder, episode)
            await loop.play(Seat(self._stage, journal, team, self._game(journal, team)))
            if not config.fallback or not needs_fallback(episode, config.fallback):
                return
            if out_of_money(self.run.cost, config.limits):
                return
            self._start(game, config.fallback.model)

    def _start(self, game: GameInfo, model: str) -> None:
        attempt = len(self.run.attempts(game.game_id)) + 1
        policy = policy_for(self.setup.config, model)
        started = EpisodeStarted(game=game, attempt=attempt, model=model, policy=policy)
        self.journal(stream_name(game.game_id, attempt)).add(started)

    def _game(self, journal: Journal, team: Team) -> Play:
        if self._service:
            return RemotePlay(self._service, team.environment, journal)
        source = self.setup.sources[journal.episode.game.game_id]
        return HostedPlay(team.environment, source, journal.episode)

    async def _flush(self) -> None:
        await self.journal(RUN_STREAM).flush()
        await asyncio.gather(*(journal.flush() for journal in self._journals.values()))
