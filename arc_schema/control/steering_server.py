"""Carries out the commands that steer a live run. They arrive on a socket of their own."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from actors import messages as m
from arc_common.errors import BadInput, Fault
from arc_schema.control.steering_protocol import Request, Response
from arc_schema.runs import preflight
from arc_schema.runs.coordinator import Coordinator
from arc_schema.runs.preflight import Setup
from configs.loading import amend
from configs.schema import Config
from events.folds.lifecycle import Lifecycle
from events.values import GameInfo


class SteeringServer:
    def __init__(self, run: Coordinator) -> None:
        self._run = run
        self._next_players: dict[str, str] = {}

    @asynccontextmanager
    async def serving(self, listener: socket.socket) -> AsyncIterator[None]:
        server = await asyncio.start_unix_server(self._serve, sock=listener)
        try:
            yield
        finally:
            server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            response = await self._answer(Request.model_validate_json(await reader.readline()))
        except (BadInput, Fault, OSError, ValueError) as error:
            response = Response(text=str(error), refused=True)
        with suppress(OSError):
            writer.write(response.model_dump_json().encode() + b"\n")
            writer.close()

    async def _answer(self, request: Request) -> Response:
        run = self._run
        if request.command == "status":
            phases = {stream: shown.phase for stream, shown in run.supervisor.progress.items()}
            return Response(phases=phases, next_players=self._next_players)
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
        run, game_id = self._run, entry.game.game_id
        shown = run.supervisor.progress.get(entry.stream)
        if model == self._next_players.get(entry.stream, shown.player if shown else entry.model):
            return f"{entry.stream} is given to {model} already."
        checked = await self._check_player(entry.game, model)
        if not checked.players[model].can_take_over:
            raise BadInput(f"{model} cannot take over a game; `retry` can give it a new attempt")
        if entry.ending:
            raise _ended(entry)
        player = checked.players_for(game_id, model)[model]
        await self._instruct(entry, m.SwapPlayer(entry.stream, model, player))
        self._next_players[entry.stream] = model
        return f"{model} takes over {entry.stream} at its next deliberation."

    async def _stop(self, entry: Lifecycle) -> str:
        await self._instruct(entry, m.StopEpisode(entry.stream))
        playing = self._run.games[entry.game.game_id]
        # The game's task may go on to another attempt, so it is the ending that is waited for.
        while not (entry.ending or playing.done()):
            await asyncio.wait([playing], timeout=0.1)
        return f"{entry.stream} is stopped."

    async def _add(self, name: str, model: str | None) -> str:
        run = self._run
        chosen = {"games": (name,)} | ({"model": model, "game_models": {}} if model else {})
        config = self._config().model_copy(update=chosen)
        checked = await asyncio.to_thread(preflight.new_run, config, run.setup.folder)
        (game,) = checked.games
        if game.game_id in run.games:
            raise BadInput(f"{game.game_id} is in the run already; `retry` plays it again")
        self._take_in(checked)
        run.roster.add(game)
        return await self._begin(game, checked.config.model_for(game.game_id), retry=False)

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
        self._take_in(await self._check_player(game, model))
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

    async def _instruct(self, entry: Lifecycle, message: m.Instruction) -> None:
        deliberator = self._run.pools.deliberator(self._run.roster.number_of(entry.game))
        await self._run.supervisor.instruct(deliberator, message)

    async def _check_player(self, game: GameInfo, model: str) -> Setup:
        folder, assigned = self._run.setup.folder, [(game.game_id, model)]
        return await asyncio.to_thread(
            preflight.continued_run, self._config(), folder, [game], assigned
        )

    def _config(self) -> Config:
        """Return the config by which a new player is checked.

        Where no sandbox can be had, a run of harmless players goes unconfined without the user's
        leave. A player that writes code must not inherit that.
        """
        setup = self._run.setup
        if any(player.needs_sandbox for player in setup.players.values()):
            return setup.config
        return amend(setup.config, {"sandbox": {"unconfined": False}})

    def _take_in(self, checked: Setup) -> None:
        setup = self._run.setup
        self._run.setup = replace(
            setup, players=setup.players | checked.players, sources=checked.sources | setup.sources
        )


def _ended(entry: Lifecycle) -> BadInput:
    cause = entry.ending and entry.ending.cause
    return BadInput(f"{entry.stream} has ended ({cause}); `retry` plays the game again")
