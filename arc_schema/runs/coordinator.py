"""Begins a run's episodes, and assigns them to the Deliberators that play them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from actors import messages as m
from actors.clients import RecorderClient
from actors.pools import ActorPools
from arc_common.errors import Fault
from arc_schema.runs.card import Card
from arc_schema.runs.fallback import is_due
from arc_schema.runs.openings import Opening
from arc_schema.runs.roster import Roster
from arc_schema.runs.supervision import ShowProgress, Supervisor
from events import types as e
from events.episode import Episode
from events.folds.lifecycle import Lifecycle
from events.values import GameInfo

_CLOSING_SECONDS = 8


class Coordinator:
    """`runs` counts the runs of this driver, and `on_service` those that use the ARC service.

    `games` holds the task that plays each game. Whoever adds to it must hold `changing`, so that
    the run does not end meanwhile.
    """

    def __init__(
        self,
        opening: Opening,
        pools: ActorPools,
        show: ShowProgress,
        runs: int,
        on_service: int,
        began: float,
    ) -> None:
        self._opening, self.setup, self.pools = opening, opening.setup, pools
        self._recorder, self.roster = RecorderClient(pools.recorder), Roster(self.setup.games)
        self.supervisor = Supervisor(pools.deliberators, self._recorder, show, runs)
        self.card = Card(self.setup, pools, on_service, opening.plays)
        self.games: dict[str, asyncio.Task[None]] = {}
        self.changing = asyncio.Lock()
        self.over = False
        self._failure: Exception | None = None
        self._ends_at = _end_of_play(self.setup.config.limits.deadline, began)

    @property
    def begun(self) -> bool:
        return bool(self.games)

    async def open(self) -> None:
        """Store the opening events, begin each game that has no episode, and open the card."""
        events, episodes = dict(self._opening.events), self.roster.episodes
        await self._append(e.RUN_STREAM, events.pop(e.RUN_STREAM))
        episodes.update(self._opening.known)
        for stream, new in events.items():
            episodes[stream] = await self._append(stream, new, self._opening.inherited)
        waiting = [game for game in self.setup.games if not self.roster.attempts(game.game_id)]
        config = self.setup.config
        await asyncio.gather(
            *(self.begin(game, config.model_for(game.game_id)) for game in waiting)
        )
        await self.card.open()

    async def play(self) -> None:
        """Play every game to its end. A stop ends the episodes in order, for a later resume."""
        with self.supervisor.watching():
            for game in self.setup.games:
                self.play_game(game)
            while not self.over:
                await asyncio.wait(self.games.values())
                async with self.changing:
                    self.over = all(task.done() for task in self.games.values())
        if self._failure:
            raise self._failure

    async def close(self) -> None:
        with suppress(Fault):
            await self.pools.recorder.send(m.Close())

    async def begin(self, game: GameInfo, player: str, retry: bool = False) -> Lifecycle:
        """Record the start of a game's next attempt."""
        attempt = 1 + max((ep.attempt for ep in self.roster.attempts(game.game_id)), default=0)
        policy = self.setup.players[player].policy(self.setup.config)
        stream = e.stream_name(game.game_id, attempt)
        journal = self._recorder.journal(stream, Lifecycle(stream), [])
        seed = self.setup.config.seed
        await journal.record(
            e.EpisodeStarted(
                game=game, attempt=attempt, model=player, policy=policy, retry=retry, seed=seed
            )
        )
        self.roster.episodes[stream] = journal.state
        return journal.state

    async def logged(self, stream: str) -> Lifecycle:
        """Return how an episode stands in the log, of which the roster knows only start and end."""
        return Lifecycle.of(stream, await self._recorder.read(stream))

    def play_game(self, game: GameInfo) -> None:
        self.games[game.game_id] = asyncio.create_task(self._play_attempts(game))

    async def _append(
        self, stream: str, events: Sequence[e.Event], inherited: Sequence[e.Record] = ()
    ) -> Lifecycle:
        stored = await self._recorder.read(stream)
        journal = self._recorder.journal(stream, Lifecycle(stream), stored)
        journal.extend(inherited)
        await journal.record(*events)
        return journal.state

    async def _play_attempts(self, game: GameInfo) -> None:
        attempts = self.roster.attempts(game.game_id)
        try:
            for entry in attempts:
                if not entry.ending:
                    await self._play_episode(entry)
            if len(attempts) == 1 and (player := await self._fallback_player(attempts[0])):
                await self._play_episode(await self.begin(game, player))
        except Exception as error:
            # Only the log's own failure gets this far, and nothing may be done unrecorded.
            if not self._failure:
                self._failure = error
                self.supervisor.stop()

    async def _fallback_player(self, first: Lifecycle) -> str | None:
        fallback = self.setup.config.fallback
        is_late = first.ending is not None and first.ending.cause == "deadline"
        if not fallback or is_late or self.supervisor.stopped.is_set():
            return None
        stored = await self._recorder.read(first.stream)
        if not is_due(self.setup.config, Episode.of(first.stream, stored)):
            return None
        return None if await self.pools.recorder.send(m.IsOutOfMoney()) else fallback.model

    async def _play_episode(self, entry: Lifecycle) -> None:
        deliberator = self.pools.deliberator(self.roster.number_of(entry.game))
        entry.ending = await self.supervisor.play(deliberator, partial(self._assignment, entry))

    def _assignment(self, entry: Lifecycle) -> m.PlayEpisode:
        setup, game = self.setup, entry.game
        return m.PlayEpisode(
            stream=entry.stream,
            run_id=str(setup.folder),
            config=setup.config,
            game=self.card.service or setup.sources[game.game_id],
            players=setup.players_for(game.game_id, entry.model),
            peers=self.pools.peers(self.roster.number_of(game)),
            ends_at=self._ends_at,
        )


def _end_of_play(deadline: float | None, began: float) -> float | None:
    """Play ends a little early, to leave time for closing the log and the scorecard."""
    return deadline and began + deadline - min(_CLOSING_SECONDS, deadline / 10)
