"""What the loop, the tools and the player of one episode work with."""

import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from arc_agent.background import Background
from arc_agent.history_index import HistoryIndex
from arc_agent.inbox import Inbox
from arc_agent.permits import NoMoreCalls, Reservation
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
    # The run's deadline, in seconds since 1970.
    ends_at: float | None = None
    inbox: Inbox = field(default_factory=Inbox)
    index: HistoryIndex = field(default_factory=HistoryIndex)
    background: Background = field(init=False)
    # Is closed when the loop ends. A player adds to it what it must release.
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)

    def __post_init__(self) -> None:
        self.background = Background(self.sandboxes, lost=self.episode.searching)
        self.cleanup.push_async_callback(self.background.cancel, "the episode ended")

    @property
    def episode(self) -> Episode:
        return self.journal.state

    def end(self, cause: Cause, detail: str = "") -> None:
        self.journal.add(EpisodeEnded.because(cause, detail))

    def call_tool(self, call: Call) -> None:
        numbered = call.model_copy(update={"id": f"call_{self.episode.call_count + 1}"})
        self.journal.add(ToolCalled(call=numbered, seen_step=self.episode.steps))

    async def begin_model_call(self, greatest_price: float | None = None) -> bool:
        """Every player that may spend money asks here first. False means that its turn is over."""
        await self.journal.flush()
        episode, limits, asked = self.episode, self.config.limits, time.monotonic()
        can_yield = bool(self.ends_at) and limits.builtin_when_idle
        reservation = Reservation(
            price=greatest_price,
            game_limit=limits.cost_per_game,
            ends_at=self.ends_at,
            level=episode.level,
            levels=episode.now.win_levels,
            can_yield=can_yield,
        )
        shortfall = await self.permits.request(episode.stream, episode.version, reservation)
        if not shortfall:
            waited = time.monotonic() - asked
            await self.journal.record(ModelCallStarted(reserved=greatest_price, waited=waited))
        elif shortfall.cause == "deadline" and can_yield:
            raise NoMoreCalls
        else:
            self.end(shortfall.cause, shortfall.detail)
        return not shortfall
