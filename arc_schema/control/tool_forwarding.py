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
from arc_agent.players.external import external_tools
from arc_agent.prompts.system import system_prompt
from arc_agent.tool_server import ToolRequest
from arc_common.errors import ActorLost
from arc_schema.control import game_labels
from arc_schema.runs.roster import Roster
from events.folds.lifecycle import Lifecycle
from events.values import Call

_WAIT_FOR_EPISODE_SECONDS = 0.05


async def forward(
    roster: Roster, pools: ActorPools, request: ToolRequest, hung_up: asyncio.Future[Any]
) -> ExternalAnswer:
    if not request.game and not request.call:
        return _list_games(roster)
    entry = game_labels.find(roster, request.game)
    if request.describe:
        tools = external_tools(entry.policy)
        return ExternalAnswer("", system=system_prompt(entry.policy, entry.world), tools=tools)
    answer = await _send(roster, pools, entry, request.call, hung_up)
    if answer.system is None:
        return answer
    attempt = f"@{entry.attempt}" if "@" in request.game else ""
    return replace(
        answer,
        label=game_labels.labels(roster)[entry.game.game_id] + attempt,
        hide_folder=game_labels.reveals(request.folder, entry.game),
    )


def _list_games(roster: Roster) -> ExternalAnswer:
    lines = []
    for game_id, label in game_labels.labels(roster).items():
        ending = roster.attempts(game_id)[-1].ending
        lines.append(f"{label}  {f'ended: {ending.reason}' if ending else 'live'}")
    return ExternalAnswer("\n".join(lines))


async def _send(
    roster: Roster,
    pools: ActorPools,
    entry: Lifecycle,
    call: Call | None,
    hung_up: asyncio.Future[Any],
) -> ExternalAnswer:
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
