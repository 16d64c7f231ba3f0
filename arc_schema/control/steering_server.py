"""Carries out the commands that steer a live run. They arrive on a socket of their own."""

import asyncio
import socket
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace

from actors import messages as m
from actors.actor import Address
from arc_agent.players.protocol import Player
from arc_common.errors import ActorLost, BadInput
from arc_common.sockets.client import Json
from arc_common.sockets.server import serving
from arc_games.catalogue import GameSource
from arc_schema.control.steering_protocol import Request, Response
from arc_schema.runs import preflight
from arc_schema.runs.coordinator import Coordinator
from configs.loading import amend, played_by
from configs.schema import Config
from events.folds.lifecycle import Lifecycle
from events.log import StaleWriter
from events.values import GameInfo


class SteeringServer:
    def __init__(self, run: Coordinator) -> None:
        self._run = run

    def serving(self, listener: socket.socket) -> AbstractAsyncContextManager[None]:
        async def reply(request: Request, hung_up: object) -> Json:
            return (await self._answer(request)).model_dump()

        return serving(listener, Request, reply)

    async def _answer(self, request: Request) -> Response:
        run = self._run
        if request.command == "status":
            phases = {stream: shown.phase for stream, shown in run.supervisor.progress.items()}
            return Response(phases=phases)
        if request.command == "stop" and request.game is None:
            run.supervisor.stop()
            return Response()
        async with run.changing:
            if run.over or run.supervisor.stopped.is_set():
                raise BadInput("the run is ending; `arc-schema resume` goes on with it")
            match request:
                case Request(command="swap", game=str(game), model=str(model)):
                    return Response(text=await self._swap(self._live(game), model))
                case Request(command="stop", game=str(game)):
                    return Response(text=await self._stop(self._live(game)))
                case Request(command="add", game=str(game)):
                    return Response(text=await self._add(game, request.model))
                case Request(command="retry", game=str(game)):
                    return Response(text=await self._retry(game, request.model, request.force))
        raise BadInput(f"{request.command} lacks its game or its model")

    async def _swap(self, entry: Lifecycle, model: str) -> str:
        """The answer is given once the swap is in the log, so that no stop or crash loses it."""
        run = self._run
        logged = await run.logged(entry.stream)
        if model == (logged.next_model or logged.model):
            return f"{entry.stream} is given to {model} already."
        players = await self._check_player(entry.game, model)
        if not players[model].can_take_over:
            raise BadInput(f"{model} cannot take over a game; `retry` can give it a new attempt")
        self._take_in(players, {})
        player = run.setup.players_for(entry.game.game_id, model)[model]
        while not (entry.ending or run.games[entry.game.game_id].done()):
            with suppress(ActorLost, StaleWriter):
                answer = await self._deliberator(entry).send(
                    m.SwapPlayer(entry.stream, model, player)
                )
                if not isinstance(answer, m.CacheMiss):
                    return f"{model} takes over {entry.stream} at its next deliberation."
            # The Deliberator has not loaded the episode yet, or has just ended it.
            await asyncio.sleep(0.05)
        raise _ended(entry)

    async def _stop(self, entry: Lifecycle) -> str:
        await self._run.supervisor.instruct(self._deliberator(entry), m.StopEpisode(entry.stream))
        playing = self._run.games[entry.game.game_id]
        # The game's task may go on to another attempt, so it is the ending that is waited for.
        while not (entry.ending or playing.done()):
            await asyncio.wait([playing], timeout=0.1)
        return f"{entry.stream} is stopped."

    async def _add(self, name: str, model: str | None) -> str:
        run = self._run
        config = played_by(self._config(), model).model_copy(update={"games": (name,)})
        checked = await asyncio.to_thread(preflight.new_run, config, run.setup.folder)
        if not (new := [game for game in checked.games if game.game_id not in run.games]):
            game_id = checked.games[0].game_id
            raise BadInput(f"{game_id} is in the run already; `retry` plays it again")
        self._take_in(checked.players, checked.sources)
        begun = []
        for game in new:
            run.roster.add(game)
            begun.append(await self._begin(game, checked.config.model_for(game.game_id), False))
        return "\n".join(begun)

    async def _retry(self, name: str, model: str | None, force: bool) -> str:
        run = self._run
        game = run.roster.find(name).game
        if run.setup.config.mode == "competition":
            raise BadInput("competition mode allows one attempt a game, so no retry")
        playing = run.games[game.game_id]
        if not (playing.done() or force):
            raise BadInput(
                f"{game.game_id} is still being played; give --force to stop that attempt first"
            )
        model = model or run.setup.config.model_for(game.game_id)
        self._take_in(await self._check_player(game, model), {})
        while not playing.done():
            for entry in run.roster.attempts(game.game_id):
                if not entry.ending:
                    await self._stop(entry)
            await asyncio.wait([playing], timeout=0.1)
        return await self._begin(game, model, retry=True)

    async def _begin(self, game: GameInfo, model: str, retry: bool) -> str:
        entry = await self._run.begin(game, model, retry)
        self._run.play_game(game)
        return f"{entry.stream} has begun, played by {model}."

    def _live(self, name: str) -> Lifecycle:
        if (entry := self._run.roster.find(name)).ending:
            raise _ended(entry)
        return entry

    def _deliberator(self, entry: Lifecycle) -> Address:
        return self._run.pools.deliberator(self._run.roster.number_of(entry.game))

    async def _check_player(self, game: GameInfo, model: str) -> dict[str, Player]:
        assigned = [(game.game_id, model)]
        _, players = await asyncio.to_thread(
            preflight.checked_players, self._config(), assigned, {}
        )
        return players

    def _config(self) -> Config:
        """Return the config by which a new player is checked.

        Where no sandbox can be had, a run of harmless players goes unconfined without the user's
        leave. A player that writes code must not inherit that.
        """
        setup = self._run.setup
        if any(player.needs_sandbox for player in setup.players.values()):
            return setup.config
        return amend(setup.config, {"sandbox": {"unconfined": False}})

    def _take_in(self, players: dict[str, Player], sources: dict[str, GameSource]) -> None:
        setup = self._run.setup
        self._run.setup = replace(
            setup, players=setup.players | players, sources=sources | setup.sources
        )


def _ended(entry: Lifecycle) -> BadInput:
    cause = entry.ending and entry.ending.cause
    return BadInput(f"{entry.stream} has ended ({cause}); `retry` plays the game again")
