"""The one place through which a run's requests reach the ARC service.

It holds what the games share: the rate limit and the cookies.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Protocol

from pydantic import SecretStr

from arc_games.arc.service.http import HttpRequest, HttpResponse, exchange
from arc_games.arc.service.rate_limit import RateLimiter
from configs.schema import Service
from events.journal import Journal
from events.run import Run


@dataclass(frozen=True)
class ServiceRequest:
    """A request that is `harmless` may arrive twice. `step` is an action's stream and number."""

    path: str
    body: dict[str, Any] | None = None
    harmless: bool = True
    step: tuple[str, int] | None = None


class Gateway(Protocol):
    async def wait_for_turn(self) -> None:
        """Return when the rate limit allows one more request."""

    async def pause(self, seconds: float) -> None:
        """Hold back the requests of all games."""

    async def send(self, request: ServiceRequest) -> HttpResponse:
        """Send a request once."""

    async def recall(self, stream: str, step: int) -> HttpResponse | None:
        """Return the response to an action whose sender died, if it is still known."""


class HttpGateway(Gateway):
    """`keep_cookies` stores the cookies for a gateway that takes over, which starts from them."""

    def __init__(
        self,
        settings: Service,
        key: SecretStr,
        journal: Journal[Run],
        cookies: dict[str, str],
        keep_cookies: Callable[[dict[str, str]], Awaitable[None]],
    ) -> None:
        self._cookies, self._keep_cookies, self._keeping = cookies, keep_cookies, asyncio.Lock()
        self.journal, self._settings, self._key = journal, settings, key
        self.key_is_foreign = False
        self._limiter = RateLimiter(settings.requests_per_minute)
        self._numbers, self._cookies_from = count(1), 0
        self._last_actions: dict[str, tuple[int, asyncio.Task[HttpResponse]]] = {}

    async def wait_for_turn(self) -> None:
        await self._limiter.turn()

    async def pause(self, seconds: float) -> None:
        self._limiter.hold(seconds)

    async def send(self, request: ServiceRequest) -> HttpResponse:
        sending = asyncio.create_task(self._send(request))
        if request.step:
            self._last_actions[request.step[0]] = request.step[1], sending
        return await sending

    async def recall(self, stream: str, step: int) -> HttpResponse | None:
        number, sending = self._last_actions.get(stream, (None, None))
        return await sending if sending and number == step and not sending.cancelled() else None

    async def _send(self, request: ServiceRequest) -> HttpResponse:
        settings, number, cookies = self._settings, next(self._numbers), self._cookies
        url = settings.base_url.rstrip("/") + request.path
        response = await exchange(
            HttpRequest(url, self._key, settings.timeout_seconds, request.body, cookies)
        )
        self.key_is_foreign |= response.foreign_key
        response = replace(response, stale_cookies=cookies != self._cookies)
        # A slow response must not bring back cookies that a later request has replaced.
        if response.cookies and number > self._cookies_from:
            self._cookies_from = number
            await self.set_cookies(self._cookies | response.cookies)
        return response

    async def set_cookies(self, cookies: dict[str, str]) -> None:
        if cookies != self._cookies:
            self._cookies = cookies
            # Messages can overtake each other, so they go one at a time, each with the latest.
            async with self._keeping:
                await self._keep_cookies(self._cookies)
