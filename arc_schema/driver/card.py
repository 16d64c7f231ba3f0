"""Opens and closes the scorecard of a run on the ARC service."""

import asyncio

import structlog

from actors import messages as m
from actors.pools import ActorPools
from arc_schema.driver.preflight import Setup
from arc_schema.driver.roster import Roster
from configs.loading import amend


class Card:
    """`service` is None for local games. `sharing` runs split the service's rate limit."""

    def __init__(self, setup: Setup, pools: ActorPools, sharing: int) -> None:
        self.service: m.OnService | None = None
        self._setup, self._pools, self._sharing = setup, pools, sharing

    async def open(self) -> None:
        if not (key := self._setup.service_key):
            return
        rate = self._setup.config.service.requests_per_minute / self._sharing
        config = amend(self._setup.config, {"service": {"requests_per_minute": rate}})
        access = m.ServiceAccess(config, key, self._pools.recorder)
        card = await self._pools.environments[0].send(m.OpenCard(access))
        structlog.get_logger().info("scorecard", url=card.url)
        self.service = m.OnService(access, card.card_id)

    async def close(self, roster: Roster, stopped: asyncio.Event) -> None:
        """After a stop the card stays open, for a resume. A stop also ends a failing closing."""
        if not self.service or stopped.is_set() or roster.has_stopped_game():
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
