"""A run's dealings with the ARC service: its card, cookies and rate limit. Lives in the driver."""

import asyncio
from dataclasses import dataclass
from itertools import count
from typing import Any

import structlog
from pydantic import SecretStr

from actors.environment.host import EnvironmentHost
from actors.messages import ActorLost
from actors.recorder.journal import Journal
from arc_common.errors import BadInput, Fault
from arc_games.service.http import HttpRequest, HttpResponse
from arc_games.service.rate_limit import RateLimiter
from configs.schema import Config
from events.types import CardClosed, CardOpened, CookiesChanged, ServiceFailed

_LONGEST_WAIT = 120.0


@dataclass
class Errand:
    """A request and its retries. One that is `harmless` may arrive twice."""

    path: str
    body: dict[str, Any] | None = None
    harmless: bool = True
    may_have_arrived: bool = False


class Service:
    def __init__(self, config: Config, key: SecretStr, journal: Journal) -> None:
        self.config, self._key, self._journal = config, key, journal
        self._limiter = RateLimiter(config.service.requests_per_minute)
        self._tickets, self._cookies_ticket = count(1), 0
        self._key_is_foreign = False

    @property
    def card_id(self) -> str:
        assert self._journal.run.card
        return self._journal.run.card.card_id

    async def open_card(self, host: EnvironmentHost) -> CardOpened:
        body: dict[str, Any] = {"tags": ["arc-schema", *self.config.service.tags]}
        if self.config.mode == "competition":
            body["competition_mode"] = True
        # A second try could open a second card, and a competition allows only one.
        errand = Errand("/api/scorecard/open", body, harmless=self.config.mode != "competition")
        reply = await self.insist(host, self._journal, errand)
        if not isinstance(reply.data, dict) or "card_id" not in reply.data:
            await self._journal.flush()
            kind = BadInput if reply.refuses_key else Fault
            raise kind(f"the service opened no scorecard: {reply.failure}")
        card_id = str(reply.data["card_id"])
        url = f"{self.config.service.base_url.rstrip('/')}/scorecards/{card_id}"
        await self._journal.record(card := CardOpened(card_id=card_id, url=url))
        return card

    async def close_card(self, host: EnvironmentHost) -> None:
        """The card counts as open, and the run can be resumed, until the service says otherwise."""
        errand = Errand("/api/scorecard/close", {"card_id": self.card_id})
        reply = await self.insist(host, self._journal, errand)
        # The service hides a card from other keys, just as if it were closed.
        if reply.ok or (reply.not_found and not self._key_is_foreign):
            self._journal.add(
                CardClosed(scorecard=reply.data if isinstance(reply.data, dict) else None)
            )
        else:
            structlog.get_logger().warning(
                "the scorecard is not closed; a resume tries again", cause=reply.failure
            )
        await self._journal.flush()

    async def insist(self, host: EnvironmentHost, journal: Journal, errand: Errand) -> HttpResponse:
        """Tries again while that is safe: the request is harmless, or certainly had no effect."""
        limits, overtaken = self.config.limits, 0
        for tries in count():
            reply, stale_cookies = await self._send(host, errand)
            if reply.ok:
                break
            journal.add(ServiceFailed(request=errand.path, status=reply.status, body=reply.text))
            self._key_is_foreign |= reply.foreign_key
            if errand.may_have_arrived and not errand.harmless:
                break
            if not (reply.transient or stale_cookies) or tries >= limits.max_retries:
                break
            if not reply.transient:
                overtaken += 1
                continue
            backoff = limits.retry_seconds * 2 ** (tries - overtaken)
            wait = min(reply.retry_after or backoff, _LONGEST_WAIT)
            if reply.status == 429:
                self._limiter.hold(wait)
            await journal.flush()
            await asyncio.sleep(wait)
        return reply

    async def _send(self, host: EnvironmentHost, errand: Errand) -> tuple[HttpResponse, bool]:
        """Also tells whether another game's reply replaced the cookies meanwhile."""
        await self._limiter.turn()
        settings, run = self.config.service, self._journal.run
        ticket, cookies = next(self._tickets), run.cookies
        url = settings.base_url.rstrip("/") + errand.path
        errand.may_have_arrived = True
        try:
            reply = await host.exchange(
                HttpRequest(url, self._key, settings.timeout_seconds, errand.body, cookies)
            )
        except ActorLost as error:
            reply = HttpResponse(text=str(error))
        errand.may_have_arrived = not reply.had_no_effect
        stale_cookies = cookies != run.cookies
        # A slow reply must not bring back cookies that a later request has replaced.
        if reply.cookies and ticket > self._cookies_ticket:
            self._cookies_ticket = ticket
            if (merged := run.cookies | reply.cookies) != run.cookies:
                await self._journal.record(CookiesChanged(cookies=merged))
        return reply, stale_cookies
