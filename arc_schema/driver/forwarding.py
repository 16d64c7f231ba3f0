"""Passes a tool call from outside the run to the Deliberator that hosts its episode."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

from actors.messages import CacheMiss, CallTool, WithdrawCall
from actors.pools import ActorPools
from actors.ray_address import ActorNotStarted
from arc_agent.inbox import ExternalAnswer, unavailable
from arc_common.errors import ActorLost
from arc_schema.driver.roster import Roster
from events.values import Call

_WAIT_FOR_EPISODE_SECONDS = 0.05


async def forward(
    roster: Roster, pools: ActorPools, game: str, call: Call | None, hung_up: asyncio.Future[Any]
) -> ExternalAnswer:
    entry = roster.find(game)
    deliberator = pools.deliberator(roster.number_of(entry.game))
    message = CallTool(entry.stream, f"call_{secrets.token_hex(6)}", call)
    while not entry.ending and not hung_up.done():
        sending = asyncio.create_task(deliberator.send(message))
        await asyncio.wait([sending, hung_up], return_when=asyncio.FIRST_COMPLETED)
        # Messages can overtake each other, so the withdrawal is repeated.
        while not sending.done():
            with suppress(ActorLost):
                await deliberator.send(WithdrawCall(entry.stream, message.id))
            await asyncio.wait([sending], timeout=1)
        try:
            if not isinstance(answer := sending.result(), CacheMiss):
                return answer
        except ActorNotStarted:
            raise
        except ActorLost:
            message = replace(message, repeated=True)
        # The Deliberator has not loaded the episode yet, or has just ended it.
        await asyncio.sleep(_WAIT_FOR_EPISODE_SECONDS)
    return unavailable(entry)
