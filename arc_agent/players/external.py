"""A coding agent or a person, who calls tools through `arc-schema tool` or `arc-schema mcp`."""

import asyncio
from typing import Any

from arc_agent.allowance import terms
from arc_agent.context import EpisodeContext
from arc_agent.inbox import ExternalAnswer, ExternalCall
from arc_agent.limits import OUT_OF_TIME
from arc_agent.players.protocol import Player
from arc_agent.prompts.briefing import begin_conversation
from arc_agent.tools.registry import GIVE_UP, specifications
from events.journal import Unrecordable
from events.types import ToolAnswered, ToolCalled
from events.values import Call, Policy

_GIVE_UP = {
    "name": GIVE_UP,
    "description": "End the game for good. It keeps the score earned so far.",
    "input_schema": {
        "type": "object",
        "properties": {"reason": {"type": "string", "description": "Why, in a line."}},
    },
}


class ExternalPlayer(Player):
    takes_external_calls = True

    async def take_turn(self, context: EpisodeContext) -> None:
        episode, allowed = context.episode, context.config.limits.max_seconds
        await context.journal.flush()
        try:
            async with asyncio.timeout(allowed and allowed - episode.seconds):
                request = await context.inbox.take()
        except TimeoutError:
            context.journal.add(OUT_OF_TIME)
            return
        if request.call is None:
            await _answer_with_opening_page(context, request)
        elif accept(context, request, request.call) and _gives_up(request.call, episode.policy):
            await _give_up(context, request, request.call)


def external_tools(policy: Policy) -> tuple[dict[str, Any], ...]:
    """Nothing else ends the wait for an external player, so it alone has a tool to give up."""
    return specifications(policy) + (() if GIVE_UP in policy.removed_tools else (_GIVE_UP,))


def accept(context: EpisodeContext, request: ExternalCall, call: Call) -> bool:
    """Record a call from outside, or tell its caller why it cannot be recorded."""
    try:
        numbered = call.model_copy(update={"id": request.id})
        context.journal.add(ToolCalled(call=numbered, seen_step=request.seen_step))
    except Unrecordable as error:
        refusal = ExternalAnswer(f"{call.tool[:60]}: {error}.", is_error=True, refused=True)
        context.inbox.answer(request.id, refusal)
        return False
    return True


async def _answer_with_opening_page(context: EpisodeContext, request: ExternalCall) -> None:
    opening, told = await begin_conversation(context)
    opening = opening.model_copy(update={"tools": external_tools(context.episode.policy)})
    if budget := terms(context.episode, context.config.limits, context.sandboxes.meter):
        told = told.model_copy(update={"text": f"{told.text}\n\n{budget}"})
    context.journal.add(opening, told)
    page = ExternalAnswer(told.text, False, told.image, opening.system, opening.tools)
    context.inbox.answer(request.id, page)


def _gives_up(call: Call, policy: Policy) -> bool:
    return call.tool == GIVE_UP and GIVE_UP not in policy.removed_tools


async def _give_up(context: EpisodeContext, request: ExternalCall, call: Call) -> None:
    reason = call.arguments.get("reason") if isinstance(call.arguments, dict) else None
    answer = ToolAnswered(call_id=request.id, tool=GIVE_UP, text="You gave up. The game has ended.")
    context.journal.add(answer)
    context.end("gave_up", str(reason or "the player gave up")[:500])
    await context.journal.flush()
    context.inbox.answer(request.id, ExternalAnswer.of(answer))
