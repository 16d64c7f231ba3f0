"""Runs tool calls, and gives the agent their answers."""

from dataclasses import replace

from actors.episode.limits import acting_limit, should_doubt
from actors.episode.seat import Seat
from actors.tools import committing
from actors.tools.dispatch import dispatch
from actors.tools.reply import Reply, page
from arc_agent.prompts.briefing import DOUBT
from events.readables import write_readables
from events.types import CodeRevised, DoubtRaised, NotesRevised, ToolAnswered


async def run_call(seat: Seat) -> None:
    """A commit is answered later, once its queue has run."""
    called = seat.episode.calls[0]
    if called.call.tool != "commit_actions":
        await seat.journal.flush()
    result = await dispatch(seat.episode, seat.instruments, seat.config, called)
    if isinstance(result, Reply):
        await _answer(seat, result)
    else:
        seat.journal.add(result)


async def answer_commit(seat: Seat) -> None:
    episode = seat.episode
    assert episode.queue
    reply = committing.outcome(episode, episode.queue, acting_limit(episode, seat.config.limits))
    if should_doubt(episode, seat.config.escalation):
        doubt = DoubtRaised(level=episode.level)
        reply = replace(reply, text=f"{reply.text}\n{DOUBT}", effects=(doubt,))
    await _answer(seat, reply)


async def _answer(seat: Seat, reply: Reply) -> None:
    call, visit = seat.episode.calls[0].call, seat.visit
    text = page(reply.text, hint="inspect and read_history show any step")
    answer = ToolAnswered(
        call_id=call.id, tool=call.tool, text=text, is_error=reply.is_error, image=reply.image
    )
    seat.journal.add(*reply.effects, answer)
    if any(isinstance(event, CodeRevised | NotesRevised) for event in reply.effects):
        write_readables(seat.stage.folder, seat.episode)
    if visit:
        await seat.journal.flush()
        seat.visit = None
        visit.answer(text, reply.is_error, reply.image)
