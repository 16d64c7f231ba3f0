"""A coding agent or a person, who calls tools through `arc-schema tool` or `arc-schema mcp`."""

import asyncio

from arc_agent.context import EpisodeContext
from arc_agent.inbox import ExternalAnswer
from arc_agent.limits import OUT_OF_TIME
from arc_agent.players.protocol import Player
from arc_agent.prompts.briefing import open_conversation
from events.journal import Unrecordable
from events.types import ToolCalled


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
            opening, told = await asyncio.to_thread(open_conversation, episode)
            context.journal.add(opening, told)
            page = ExternalAnswer(told.text, False, told.image, opening.system, opening.tools)
            context.inbox.answer(request.id, page)
            return
        call = request.call.model_copy(update={"id": request.id})
        try:
            context.journal.add(ToolCalled(call=call, seen_step=request.seen_step))
        except Unrecordable as error:
            refusal = ExternalAnswer(f"{call.tool[:60]}: {error}.", is_error=True)
            context.inbox.answer(request.id, refusal)
