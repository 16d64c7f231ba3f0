"""Sends one request at a time to the ARC service, and repeats it while that is safe."""

import asyncio
from itertools import count
from typing import Any

from arc_games.arc.service.gateway import Gateway, ServiceRequest
from arc_games.arc.service.http import HttpResponse
from configs.schema import Limits
from events.journal import Journal
from events.types import ServiceFailed

_LONGEST_WAIT = 120.0


class ServiceClient:
    """Each failure is added to `journal`."""

    def __init__(self, gateway: Gateway, limits: Limits, journal: Journal[Any]) -> None:
        self._gateway, self._limits, self._journal = gateway, limits, journal
        # Whether the service may have acted on the latest request.
        self.may_have_arrived = False

    async def send(self, request: ServiceRequest) -> HttpResponse:
        """A failed request is repeated if it is harmless, or if it certainly had no effect."""
        limits, overtaken = self._limits, 0
        self.may_have_arrived = False
        for tries in count():
            await self._gateway.wait_for_turn()
            self.may_have_arrived = True
            response = await self._gateway.send(request)
            self.may_have_arrived = not response.had_no_effect
            if response.ok:
                break
            failure = ServiceFailed(
                request=request.path, status=response.status, body=response.text
            )
            self._journal.add(failure)
            if self.may_have_arrived and not request.harmless:
                break
            if not (response.transient or response.stale_cookies) or tries >= limits.max_retries:
                break
            if not response.transient:
                overtaken += 1
                continue
            backoff = limits.retry_seconds * 2 ** (tries - overtaken)
            wait = min(response.retry_after or backoff, _LONGEST_WAIT)
            if response.status == 429:
                await self._gateway.pause(wait)
            await self._journal.flush()
            await asyncio.sleep(wait)
        return response
