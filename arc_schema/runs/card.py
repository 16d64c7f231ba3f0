"""Opens the scorecard of a run on the ARC service, keeps it alive, and closes it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from actors import messages as m
from actors.pools import ActorPools
from arc_common.errors import ActorLost
from arc_schema.runs.card_keeper import CardKeeper
from arc_schema.runs.preflight import Setup
from arc_schema.runs.roster import Roster
from arc_schema.runs.work_left import COST_LIMITS
from configs.loading import amend
from events.endings import INTERRUPTIONS


class Card:
    """`service` is None for local games. `sharing` runs split the service's rate limit."""

    def __init__(self, setup: Setup, pools: ActorPools, sharing: int, plays: bool) -> None:
        self.service: m.OnService | None = None
        self._setup, self._pools, self._sharing, self._plays = setup, pools, sharing, plays

    async def open(self) -> None:
        if not (key := self._setup.service_key):
            return
        rate = self._setup.config.service.requests_per_minute / self._sharing
        config = amend(self._setup.config, {"service": {"requests_per_minute": rate}})
        access = m.ServiceAccess(config, key, self._pools.recorder)
        card = await self._pools.environments[0].send(m.OpenCard(access))
        structlog.get_logger().info("scorecard", url=card.url)
        self.service = m.OnService(access, card.card_id)

    @asynccontextmanager
    async def kept_alive(self) -> AsyncIterator[None]:
        if not self.service:
            yield
            return
        lifetime = self._setup.config.service.idle_seconds
        keeping = asyncio.create_task(CardKeeper(self._setup.folder, lifetime, self._refresh).run())
        keeping.add_done_callback(_warn_if_failed)
        try:
            yield
        finally:
            keeping.cancel()
            await asyncio.wait([keeping])

    async def _refresh(self, idle: float) -> None:
        assert self.service
        message = m.RefreshCard(self.service.access, self._setup.games[0].game_id, idle)
        # The next alarm tries again.
        with suppress(ActorLost):
            outcome = await self._pools.environments[0].send(message)
            structlog.get_logger().warning(outcome.detail)

    async def close(self, roster: Roster, stopped: asyncio.Event) -> None:
        """After a stop the card stays open, for a resume. A stop also ends a failing closing."""
        if not self.service or stopped.is_set() or roster.has_game_ended_by("stopped"):
            return
        if roster.has_game_ended_by(*INTERRUPTIONS):
            structlog.get_logger().warning(
                "a game was interrupted, so the scorecard is left open; resume before it expires"
            )
            return
        if self._plays and roster.has_game_ended_by(*COST_LIMITS):
            structlog.get_logger().warning(
                "a game reached a cost limit, so the scorecard is left open. Before it expires, "
                f"`arc-schema resume {self._setup.folder}` closes it, or goes on if you raise that"
            )
            return
        closing = asyncio.create_task(
            self._pools.environments[0].send(m.CloseCard(self.service.access))
        )
        stopping = asyncio.create_task(stopped.wait())
        await asyncio.wait([closing, stopping], return_when=asyncio.FIRST_COMPLETED)
        stopping.cancel()
        if not closing.cancel() and (cause := closing.result()):
            structlog.get_logger().warning(
                "the scorecard is not closed; a resume tries again", cause=cause
            )


def _warn_if_failed(keeping: asyncio.Task[None]) -> None:
    if not keeping.cancelled() and (error := keeping.exception()):
        structlog.get_logger().warning(f"the scorecard is no longer kept alive: {error!r}")
