"""What an episode does next is a function of its events: starting and resuming are one path."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal

import structlog

from actors.episode import acting, answering
from actors.episode.deliberating import deliberate
from actors.episode.limits import acting_limit, thinking_limit
from actors.episode.seat import Seat
from arc_common.errors import BadInput, Fault
from configs.schema import Limits
from events.episode import Episode
from events.log import LogUnwritable, StaleWriter
from events.types import EpisodeEnded

Move = Literal["request", "send", "judge", "answer", "call", "deliberate"]
_MOVES: dict[Move, Callable[[Seat], Awaitable[None]]] = {
    "request": acting.request,
    "send": acting.send,
    "judge": acting.judge,
    "answer": answering.answer_commit,
    "call": answering.run_call,
    "deliberate": deliberate,
}


def next_move(episode: Episode, limits: Limits) -> Move | EpisodeEnded:
    if episode.request:
        return "send"
    if not episode.timeline:
        return "request"
    if episode.steps and episode.steps not in episode.verdicts:
        return "judge"
    queue, limit = episode.queue, acting_limit(episode, limits)
    if queue and queue.running and not episode.won and not limit:
        return "request"
    if queue and not queue.answered and episode.calls:
        return "answer"
    if episode.won:
        return EpisodeEnded(reason="won")
    if limit := limit or thinking_limit(episode, limits):
        return EpisodeEnded(reason="limit", detail=limit)
    return "call" if episode.calls else "deliberate"


async def play(seat: Seat) -> None:
    """To its end. Whatever goes wrong ends this episode alone, unless the log itself fails."""
    episode = seat.episode
    try:
        while not episode.ending:
            move = next_move(episode, seat.config.limits)
            if isinstance(move, EpisodeEnded):
                seat.journal.add(move)
            else:
                seat.stage.watch(episode, _phase(episode, move))
                await _MOVES[move](seat)
    except (LogUnwritable, StaleWriter):
        raise
    except asyncio.CancelledError:
        if not episode.ending:
            seat.end("cancelled", "the run was stopped")
        raise
    except (Fault, BadInput) as error:
        seat.end("fault", str(error))
    except Exception as error:
        structlog.get_logger().exception("episode failed", game=episode.stream)
        seat.end("fault", f"{type(error).__name__}: {error}")
    finally:
        if seat.visit:
            seat.visit.answer("The run stopped during this call; it goes on at a resume.", True)
        seat.stage.door.turn_away(episode)
        seat.stage.watch(episode, episode.ending.reason if episode.ending else "stopped")
    await seat.journal.flush()
    await seat.team.release(episode.stream)


def _phase(episode: Episode, move: Move) -> str:
    if move == "call" and (tool := episode.calls[0].call.tool) != "commit_actions":
        return "planning" if tool in ("run_bfs", "find_experiment") else "verifying"
    return "deliberating" if move == "deliberate" else "executing"
