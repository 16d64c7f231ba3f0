"""The Deliberator actor. It runs the loops, the tools and the players of its episodes."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from actors import messages as m
from actors.actor import Actor, Address, Message
from actors.clients import BESIDE, GatewayClient, LocalGameClient, RecorderClient, SandboxClient
from arc_agent.context import EpisodeContext
from arc_agent.inbox import ExternalAnswer, ExternalCall, unavailable
from arc_agent.loop import STOPPED, EpisodeRunner
from arc_agent.progress import Progress
from arc_agent.services import GameConnection
from arc_games.arc.service.remote_game import RemoteGame
from events.episode import Episode
from events.journal import Journal
from events.types import ToolAnswered

# So many of the answers in the log are kept for callers that an earlier Deliberator left waiting.
_RECENT_ANSWERS = 16
_KEPT_OUTPUT = 64_000
_NOT_RUN = "The actor that plays this game was restarted, and this call was not run. Make it again."


@dataclass
class _Hosted:
    runner: EpisodeRunner
    playing: asyncio.Task[None]
    earlier_answers: dict[str, ToolAnswered]


class Deliberator(Actor):
    def __init__(self) -> None:
        self._episodes: dict[str, _Hosted] = {}
        self._recorder: RecorderClient | None = None
        self._stopped = False
        self._stopped_early: set[str] = set()
        self._progress: dict[tuple[str, int, str], Progress] = {}
        self._progress_made = asyncio.Event()

    async def handle(self, message: Message[Any]) -> object:
        match message:
            case m.PlayEpisode():
                return await self._play(message)
            case m.CallTool():
                return await self._call_tool(message)
            case m.WithdrawCall(stream, call_id):
                if hosted := self._episodes.get(stream):
                    hosted.runner.context.inbox.withdraw(call_id)
                return None
            case m.ReadProgress():
                await self._progress_made.wait()
                self._progress_made.clear()
                progress, self._progress = self._progress, {}
                return list(progress.values())
            case m.SwapPlayer():
                return await self._swap(message)
            case m.StopEpisode(stream):
                if hosted := self._episodes.get(stream):
                    hosted.playing.cancel()
                else:
                    self._stopped_early.add(stream)
                return None
            case m.StopEpisodes():
                self._stopped = True
                for hosted in self._episodes.values():
                    hosted.playing.cancel()
                return None
        raise self.not_understood(message)

    async def _play(self, assignment: m.PlayEpisode) -> m.EpisodeOutcome:
        hosted = self._episodes[assignment.stream] = await self._load(assignment)
        context = hosted.runner.context
        episode = context.episode
        try:
            if self._stopped or assignment.instructions or episode.stream in self._stopped_early:
                hosted.playing.cancel()
            await asyncio.wait([hosted.playing])
            if not hosted.playing.cancelled():
                hosted.playing.result()
            if not episode.ending:
                context.journal.add(STOPPED)
            await context.journal.flush()
        finally:
            hosted.playing.cancel()
            context.inbox.close(episode)
            del self._episodes[assignment.stream]
        peers = assignment.peers
        await _release(episode.stream, peers, peers.environment)
        assert episode.ending
        unread = [self._progress.pop(key) for key in [*self._progress] if key[0] == episode.stream]
        return m.EpisodeOutcome(
            episode.ending, [*unread, Progress.of(episode, episode.ending.reason)]
        )

    async def _load(self, assignment: m.PlayEpisode) -> _Hosted:
        stream, peers = assignment.stream, assignment.peers
        recorder = self._recorder = self._recorder or RecorderClient(peers.recorder)
        stored = await recorder.read(stream)
        journal = await asyncio.to_thread(recorder.journal, stream, Episode(stream), stored)
        if journal.state.timeline:
            # An earlier Deliberator may have left a search running, or an unrecorded revision.
            await _release(stream, peers)
        computing = assignment.config.limits.max_computing_seconds
        sandboxes = SandboxClient(journal.state, peers.verifier, peers.planner, computing)
        show_output = partial(self._show_output, journal.state)
        game = _connect_game(assignment, journal, show_output)
        context = EpisodeContext(
            assignment.config, assignment.run_id, journal, game, sandboxes, recorder, show_output
        )
        context.ends_at = assignment.ends_at
        runner = EpisodeRunner(context, assignment.players, self._show)
        answers = [record.event for record in stored if record.event.kind == "tool_answered"]
        recent = {answer.call_id: answer for answer in answers[-_RECENT_ANSWERS:]}
        return _Hosted(runner, asyncio.create_task(runner.play()), recent)

    async def _swap(self, message: m.SwapPlayer) -> m.CacheMiss | None:
        hosted = self._episodes.get(message.stream)
        if not hosted or hosted.runner.context.episode.ending:
            return m.CacheMiss()
        hosted.runner.swap(message.name, message.player)
        await hosted.runner.context.journal.flush()
        return None

    async def _call_tool(self, message: m.CallTool) -> ExternalAnswer | m.CacheMiss:
        if not (hosted := self._episodes.get(message.stream)):
            return m.CacheMiss()
        episode, inbox = hosted.runner.context.episode, hosted.runner.context.inbox
        if message.repeated and message.call:
            if any(called.call.id == message.id for called in episode.calls):
                return await inbox.expect(message.id)
            answers = hosted.earlier_answers | {a.call_id: a for a in episode.answers}
            found = answers.get(message.id)
            return ExternalAnswer.of(found) if found else ExternalAnswer(_NOT_RUN, is_error=True)
        if episode.ending or not hosted.runner.player.takes_external_calls:
            return unavailable(episode)
        return await inbox.submit(ExternalCall.made_now(episode, message.id, message.call))

    def _show(self, progress: Progress) -> None:
        """Only the latest of each level and phase is kept, and the latest of all comes last."""
        key = progress.stream, progress.level, progress.phase
        self._progress.pop(key, None)
        self._progress[key] = progress
        self._progress_made.set()

    def _show_output(self, episode: Episode, text: str) -> None:
        if text:
            earlier = self._progress.get((episode.stream, episode.level, "output"))
            output = ((earlier.output if earlier else "") + text)[-_KEPT_OUTPUT:]
            update = Progress.of(episode, "executing")._replace(output=output)
            self._progress[episode.stream, episode.level, "output"] = update
            self._progress_made.set()


def _connect_game(
    assignment: m.PlayEpisode, journal: Journal[Episode], show_output: Callable[[str], None]
) -> GameConnection:
    game, environment = assignment.game, assignment.peers.environment
    if isinstance(game, m.OnService):
        gateway = GatewayClient(environment, game.access)
        return RemoteGame(gateway, assignment.config, game.card_id, journal)
    seeded = replace(game, seed=journal.state.seed)
    return LocalGameClient(environment, seeded, journal, assignment.config.limits, show_output)


async def _release(stream: str, peers: m.Peers, *others: Address) -> None:
    """An actor that is down holds nothing, so its failure does not matter."""
    sent = [actor.send(m.Release(stream)) for actor in (*others, peers.verifier, peers.planner)]
    beside = peers.planner.send(m.Release(stream + BESIDE))
    await asyncio.gather(*sent, beside, return_exceptions=True)
