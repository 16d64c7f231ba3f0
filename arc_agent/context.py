"""What the loop, the tools and the player of one episode work with."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from arc_agent.history_index import HistoryIndex
from arc_agent.inbox import Inbox
from arc_agent.permits import Reservation
from arc_agent.services import CallPermits, GameConnection, Sandboxes
from configs.schema import Config
from events.endings import Cause
from events.episode import Episode
from events.journal import Journal
from events.types import EpisodeEnded, ModelCallStarted, ToolCalled
from events.values import Call


@dataclass
class EpisodeContext:
    """Whatever must outlast this process is in the journal. `run_id` tells runs apart."""

    config: Config
    run_id: str
    journal: Journal[Episode]
    game: GameConnection
    sandboxes: Sandboxes
    permits: CallPermits
    # Passes on to the user's terminal a notice, or what a game or a plug-in has printed.
    show_output: Callable[[str], None]
    inbox: Inbox = field(default_factory=Inbox)
    index: HistoryIndex = field(default_factory=HistoryIndex)
    # Is closed when the loop ends. A player adds to it what it must release.
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)

    @property
    def episode(self) -> Episode:
        return self.journal.state

    def end(self, cause: Cause, detail: str = "") -> None:
        self.journal.add(EpisodeEnded.because(cause, detail))

    def call_tool(self, call: Call) -> None:
        numbered = call.model_copy(update={"id": f"call_{self.episode.call_count + 1}"})
        self.journal.add(ToolCalled(call=numbered, seen_step=self.episode.steps))

    async def begin_model_call(self, greatest_price: float | None = None) -> bool:
        """Every player that may spend money asks here first. False means the episode has ended."""
        await self.journal.flush()
        episode = self.episode
        reservation = Reservation(greatest_price, self.config.limits.cost_per_game)
        if shortfall := await self.permits.request(episode.stream, episode.version, reservation):
            self.end(shortfall.cause, shortfall.detail)
            return False
        await self.journal.record(ModelCallStarted(reserved=greatest_price))
        return True
