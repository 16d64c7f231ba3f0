"""One turn with a model behind an API: open, nudge or hand over the conversation, then ask."""

import asyncio
import hashlib
import random

import structlog

from actors.deliberator.casting import Api
from actors.episode.limits import OUT_OF_MONEY, out_of_money
from actors.episode.seat import Seat
from actors.messages import ActorLost
from actors.tools.definitions import specifications
from arc_agent.prompts import briefing
from events import types as e
from events.episode import Conversation, Episode

_LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 120.0, 900.0
_REPLIES_FOR_NOTES = 2


async def consult(seat: Seat, api: Api, leaving: bool) -> None:
    """`leaving`: a stronger model takes over once this one has written its notes."""
    episode, conversation = seat.episode, seat.episode.conversation
    if hopeless := _hopeless(episode, seat.config.limits.max_retries):
        seat.end("fault", hopeless)
    elif conversation is None or may_hand_over(episode):
        system, tools = briefing.system_prompt(episode.policy), specifications(episode.policy)
        opening = e.ConversationOpened(model=episode.model, system=system, tools=tools)
        seat.journal.add(opening, briefing.briefing(episode))
    else:
        full = leaving or conversation.tokens >= api.profile.handover_tokens
        if full and _since_handover(conversation) is None:
            seat.journal.add(e.AgentTold(purpose="handover", text=briefing.HANDOVER))
        elif isinstance(conversation.turns[-1], e.ModelReplied):
            seat.journal.add(e.AgentTold(purpose="nudge", text=briefing.NUDGE))
        await _ask(seat, api, conversation)


def may_hand_over(episode: Episode) -> bool:
    """Whether the conversation holds nothing more that could be saved."""
    conversation = episode.conversation
    if conversation is None or conversation.overflowed or episode.model == "external":
        return True
    turns = _since_handover(conversation) or []
    saved = any(
        isinstance(t, e.ToolAnswered) and t.tool == "write_notes" and not t.is_error for t in turns
    )
    return saved or sum(isinstance(turn, e.ModelReplied) for turn in turns) >= _REPLIES_FOR_NOTES


def _since_handover(conversation: Conversation) -> list[object] | None:
    for index, turn in enumerate(conversation.turns):
        if isinstance(turn, e.AgentTold) and turn.purpose == "handover":
            return [*conversation.turns[index + 1 :]]
    return None


def _hopeless(episode: Episode, max_retries: int) -> str | None:
    failures = episode.failures
    if failures and failures[-1].cause == "fatal":
        return f"{episode.model} failed: {failures[-1].detail}"
    if sum(failure.cause == "overflow" for failure in failures) > 1:
        return f"even a fresh conversation is too long for {episode.model}: {failures[-1].detail}"
    if len(failures) > max_retries:
        return f"{episode.model} failed {len(failures)} times in a row: {failures[-1].detail}"
    return None


async def _ask(seat: Seat, api: Api, conversation: Conversation) -> None:
    episode, limits = seat.episode, seat.config.limits
    await seat.journal.flush()
    if episode.failures and (last := episode.failures[-1]).cause == "transient":
        # The jitter keeps games that were refused together from coming back together.
        backoff = min(limits.retry_seconds * 2 ** (len(episode.failures) - 1), _LONGEST_BACKOFF)
        told = min(last.retry_after or 0, _LONGEST_RETRY_AFTER)
        await asyncio.sleep(max(told, backoff * random.uniform(0.75, 1.25)))
    async with seat.stage.model_calls:
        if out_of_money(seat.journal.run.cost, limits):
            seat.end("limit", OUT_OF_MONEY)
            return
        # The provider sees this key, so it must not name the game.
        cache_key = hashlib.sha256(f"{seat.stage.folder}/{episode.stream}".encode()).hexdigest()[
            :32
        ]
        try:
            reply = await seat.team.deliberator.ask(
                episode.model, api.profile, api.key, conversation, cache_key
            )
        except ActorLost as loss:
            reply = e.ModelCallFailed(model=episode.model, cause="transient", detail=str(loss))
        seat.journal.add(reply, *_sequel(episode, reply))
    await seat.journal.flush()


def _sequel(episode: Episode, reply: e.ModelReplied | e.ModelCallFailed) -> list[e.Event]:
    if isinstance(reply, e.ModelReplied):
        return [e.ToolCalled(call=call, seen_step=episode.steps) for call in reply.calls]
    structlog.get_logger().warning(
        "model call failed", game=episode.stream, cause=reply.cause, detail=reply.detail[:200]
    )
    advice = briefing.AFTER_FAILURE.get(reply.cause)
    return [e.AgentTold(purpose="nudge", text=advice)] if advice else []
