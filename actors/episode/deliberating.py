"""Gets the next tool call from whoever plays the episode."""

import asyncio

from actors.deliberator.casting import PLAYBACK
from actors.episode import consulting
from actors.episode.limits import OUT_OF_TIME, stronger_model
from actors.episode.seat import Seat
from actors.messages import Lacks
from actors.tools.definitions import specifications
from arc_agent.players.deliberators import GiveUp
from arc_agent.prompts.briefing import briefing, system_prompt
from events.types import ActionsCommitted, ConversationOpened, ModelSwapped, ToolCalled
from events.values import Call


async def deliberate(seat: Seat) -> None:
    episode = seat.episode
    stronger = stronger_model(episode, seat.config.escalation)
    if stronger and consulting.may_hand_over(episode):
        seat.journal.add(ModelSwapped(model=stronger, reason="escalation"))
        seat.records_sent = 0
        seat.stage.door.turn_away(episode)
    elif api := seat.stage.cast.apis.get(episode.model):
        await consulting.consult(seat, api, leaving=stronger is not None)
    elif episode.model.startswith(PLAYBACK):
        _play_back(seat)
    elif episode.model == "external":
        await _await_visit(seat)
    else:
        await _ask_the_actor(seat)


def _play_back(seat: Seat) -> None:
    episode = seat.episode
    script = seat.stage.cast.script(episode.model, episode.game.game_id)
    if script and (rest := script.actions[episode.steps + episode.refusals :]):
        seat.journal.add(ActionsCommitted(actions=rest))
    else:
        seat.end("limit", "the recording has no more actions")


async def _await_visit(seat: Seat) -> None:
    episode, allowed = seat.episode, seat.config.limits.max_seconds
    await seat.journal.flush()
    try:
        async with asyncio.timeout(allowed and allowed - episode.seconds):
            visit = await seat.stage.door.next_visit(episode.stream)
    except TimeoutError:
        seat.end("limit", OUT_OF_TIME)
        return
    if visit.call:
        seat.visit = visit
        _add_call(seat, visit.call, visit.seen_step)
        return
    system, tools = system_prompt(episode.policy), specifications(episode.policy)
    told = briefing(episode)
    seat.journal.add(ConversationOpened(model=episode.model, system=system, tools=tools), told)
    visit.answer(told.text, image=told.image, system=system, tools=tools)


async def _ask_the_actor(seat: Seat) -> None:
    episode = seat.episode
    if episode.model != "builtin":
        # A plug-in's thinking may be slow, or paid for.
        await seat.journal.flush()
    while True:
        news = seat.journal.records[seat.records_sent :]
        decision = await seat.team.deliberator.decide(
            episode.stream, episode.model, seat.config.seed, news
        )
        if not isinstance(decision, Lacks):
            break
        seat.records_sent = 0
    seat.records_sent = episode.version
    if isinstance(decision, GiveUp):
        seat.end("limit", decision.reason)
    else:
        _add_call(seat, decision, episode.steps)


def _add_call(seat: Seat, call: Call, seen_step: int) -> None:
    numbered = call.model_copy(update={"id": f"call_{seat.episode.call_count + 1}"})
    seat.journal.add(ToolCalled(call=numbered, seen_step=seen_step))
