"""Watches over the Deliberators: follows their progress, stops them, and replaces dead ones."""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import structlog

from actors import messages as m
from actors.actor import Address, Message
from actors.clients import RecorderClient
from actors.ray_address import ActorNotStarted
from arc_agent.loop import STOPPED
from arc_agent.progress import Progress
from arc_common.errors import ActorLost
from arc_common.terminal import printable
from events.folds.timeline import Timeline
from events.log import StaleWriter
from events.types import EpisodeEnded

ShowProgress = Callable[[Progress], None]
_PROGRESS_SECONDS, _READS_PER_SECOND, _DEATHS_AT_ONE_STEP = 0.25, 16, 10


class Supervisor:
    """`runs` is the number of runs that ask the same Deliberators for their progress."""

    def __init__(
        self,
        deliberators: Sequence[Address],
        recorder: RecorderClient,
        show: ShowProgress,
        runs: int,
    ) -> None:
        self.stopped = asyncio.Event()
        self._deliberators, self._recorder, self._show = deliberators, recorder, show
        self._progress: dict[str, Progress] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._instructions: dict[str, list[m.StopEpisode]] = {}
        self._pause = max(_PROGRESS_SECONDS, runs / _READS_PER_SECOND)

    @property
    def progress(self) -> Mapping[str, Progress]:
        return self._progress

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._tasks += [asyncio.create_task(self._follow(actor)) for actor in self._deliberators]
        try:
            yield
        finally:
            for task in self._tasks:
                task.cancel()

    def stop(self) -> None:
        """A second call also ends the wait for a remote frame that is on its way."""
        self.stopped.set()
        self._tasks += [
            asyncio.create_task(_tell(actor, m.StopEpisodes())) for actor in self._deliberators
        ]

    async def instruct(self, deliberator: Address, instruction: m.StopEpisode) -> None:
        """If the Deliberator dies before the episode ends, its successor is told the same."""
        self._instructions.setdefault(instruction.stream, []).append(instruction)
        await _tell(deliberator, instruction)

    async def play(
        self, deliberator: Address, assignment: Callable[[], m.PlayEpisode]
    ) -> EpisodeEnded:
        """Have an episode played to its end. If the Deliberator dies, its successor goes on."""
        deaths = Counter[int]()
        while True:
            message = assignment()
            given = tuple(self._instructions.get(message.stream, ()))
            try:
                outcome = await deliberator.send(replace(message, instructions=given))
                break
            # A dead Deliberator's last append can land after its successor has read the log.
            except (ActorLost, StaleWriter) as error:
                steps = shown.steps if (shown := self._progress.get(message.stream)) else 0
                deaths[steps] += 1
                if isinstance(error, ActorNotStarted) or deaths[steps] >= _DEATHS_AT_ONE_STEP:
                    outcome = await self._abandon(message.stream, str(error))
                    break
                if self.stopped.is_set():
                    await _tell(deliberator, m.StopEpisodes())
        for progress in outcome.progress:
            self._update(progress)
        return outcome.ending

    async def _abandon(self, stream: str, detail: str) -> m.EpisodeOutcome:
        """End an episode that no Deliberator can play."""
        journal = self._recorder.journal(
            stream, Timeline(stream), await self._recorder.read(stream)
        )
        died = STOPPED if self.stopped.is_set() else EpisodeEnded.because("actor_died", detail)
        ending = journal.state.ending or died
        if not journal.state.ending:
            await journal.record(ending)
        return m.EpisodeOutcome(ending, [Progress.of(journal.state, ending.reason)])

    async def _follow(self, deliberator: Address) -> None:
        while True:
            try:
                for progress in await deliberator.send(m.ReadProgress()):
                    self._update(progress)
            except ActorLost:
                pass
            except Exception:
                # A caller's own function has failed, which is no reason to end the games.
                structlog.get_logger().exception("progress could not be shown")
            await asyncio.sleep(self._pause)

    def _update(self, progress: Progress) -> None:
        if progress.output:
            print(printable(progress.output).removesuffix("\n"), file=sys.stderr, flush=True)
        # An episode's ending can overtake its earlier progress.
        elif not ((shown := self._progress.get(progress.stream)) and shown.ended):
            self._progress[progress.stream] = progress
            self._show(progress)


async def _tell(deliberator: Address, message: Message[None]) -> None:
    with suppress(ActorLost):
        await deliberator.send(message)
