"""Runs the player's tool calls, and records their answers."""

import asyncio
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

from arc_agent.allowance import is_too_long, left_after_call
from arc_agent.background import end_search
from arc_agent.context import EpisodeContext
from arc_agent.inbox import ExternalAnswer
from arc_agent.limits import acting_limit, should_doubt
from arc_agent.prompts.briefing import DOUBT
from arc_agent.tools.asked_searches import with_background
from arc_agent.tools.commit_result import board_since, commit_result
from arc_agent.tools.definition import ToolError, ToolResult
from arc_agent.tools.offers import with_offer
from arc_agent.tools.registry import find_tool
from events.types import DoubtRaised, ToolAnswered


async def run_call(context: EpisodeContext) -> None:
    """Run the oldest unanswered call. A commit is answered later, once its queue has run."""
    call, tool = context.episode.calls[0].call, None
    try:
        tool = find_tool(call.tool, context.episode.policy)
        if is_too_long(context.episode, context.config.limits):
            raise ToolError("the call has more characters than are left, so it was not run")
        if not tool.acts:
            # The tool may be slow, and whoever watches the run should see the call meanwhile.
            await context.journal.flush()
        running = tool.run(context, call.arguments)
        if tool.phase == "planning" and context.inbox.expects(call.id):
            running = _unless_withdrawn(context, call.id, running)
        result = await running
    except ToolError as error:
        free = " No action was spent." if tool and tool.acts else ""
        result = ToolResult(
            f"{call.tool[:60]}: {error}.{free}", error.effects, is_error=True, refused=True
        )
    if isinstance(result, ToolResult):
        await _answer(context, result)
    else:
        context.journal.add(result)


async def _unless_withdrawn[Result](
    context: EpisodeContext, call_id: str, search: Coroutine[Any, Any, Result]
) -> Result:
    """A search changes nothing, so it is stopped once its caller has gone."""
    searching = asyncio.create_task(search)
    withdrawal = asyncio.create_task(context.inbox.withdrawn(call_id).wait())
    try:
        await asyncio.wait([searching, withdrawal], return_when=asyncio.FIRST_COMPLETED)
        if searching.done():
            return searching.result()
        await end_search(context.sandboxes, searching, spare=context.background.running)
        searching.result()
        raise ToolError("the search was cancelled, as its caller had gone")
    finally:
        searching.cancel()
        withdrawal.cancel()


async def answer_commit(context: EpisodeContext) -> None:
    episode = context.episode
    assert episode.queue
    limit = acting_limit(episode, context.config.limits)
    first, verifier = episode.queue.first_step, context.sandboxes
    readings = await verifier.read_steps(range(first - 1, episode.steps + 1))
    board = await verifier.read_board(episode.steps, board_since(episode, episode.queue))
    # Describing frames takes time, and the event loop serves other episodes too.
    detail = limit.detail if limit else None
    result = await asyncio.to_thread(
        commit_result, episode, episode.queue, readings, board, detail, context.index
    )
    if episode.refusal:
        # A game or the service words its own refusals, and may name the game in them.
        result = replace(result, text=result.text.replace(episode.game.game_id, "this game"))
    result = await with_offer(context, result)
    if should_doubt(episode, context.config.escalation) and not episode.final:
        doubt = DoubtRaised(level=episode.level)
        result = replace(result, text=f"{result.text}\n{DOUBT}", effects=(*result.effects, doubt))
    await _answer(context, result)


async def _answer(context: EpisodeContext, result: ToolResult) -> None:
    call, result = context.episode.calls[0].call, await with_background(context, result)
    meter = context.sandboxes.meter
    left = left_after_call(context.episode, context.config.limits, meter)
    answer = ToolAnswered(
        call_id=call.id,
        tool=call.tool,
        text=f"{result.text}\n{left}" if left else result.text,
        is_error=result.is_error,
        image=result.image,
        refused=result.refused,
        computing_seconds=meter.take(),
        searching=context.background.task is not None,
    )
    context.journal.add(*result.effects, answer)
    if context.inbox.expects(call.id):
        await context.journal.flush()
        context.inbox.answer(call.id, ExternalAnswer.of(answer))
