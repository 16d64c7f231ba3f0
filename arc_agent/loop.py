"""The episode loop.

What an episode does next is a function of its events. Starting, resuming, forking and recovering
from a crash are therefore one code path.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Literal

import structlog

from arc_agent.actions import request_action, send_action
from arc_agent.context import EpisodeContext
from arc_agent.inbox import unavailable
from arc_agent.limits import acting_limit, stronger_model, thinking_limit
from arc_agent.permits import NoMoreCalls
from arc_agent.players.builtin.player import BuiltinPlayer
from arc_agent.players.protocol import Player
from arc_agent.progress import Progress
from arc_agent.tool_calls import answer_commit, run_call
from arc_agent.tools.registry import phase_of
from arc_agent.verdicts import judge
from arc_common.errors import ActorLost, BadInput, Fault
from arc_common.user_code import UserCodeFailed
from configs.schema import Limits
from events.endings import Cause
from events.folds.commits import Commits
from events.log import LogUnwritable, StaleWriter
from events.types import EpisodeEnded, ModelSwapped, SwapRequested

Move = Literal["request", "send", "judge", "answer", "call", "deliberate"]
STOPPED = EpisodeEnded.because("stopped", "play was stopped before the game ended")
_PAST_DEADLINE = EpisodeEnded.because("deadline", "the run's deadline was reached")
_FAULTS: dict[Move, Cause] = {"send": "game_failed", "deliberate": "player_failed"}


def next_move(episode: Commits, limits: Limits) -> Move | EpisodeEnded:
    if episode.request:
        return "send"
    if not episode.timeline:
        return "request"
    if episode.steps and episode.steps not in episode.verdicts:
        return "judge"
    queue, limit = episode.queue, acting_limit(episode, limits)
    final = episode.won or (episode.game_over and episode.world.reset == "none")
    if queue and queue.running and not final and not limit:
        return "request"
    if queue and not queue.answered and episode.calls:
        return "answer"
    if episode.won:
        unreported = "every level is cleared, though the game did not report a win"
        return EpisodeEnded.because("won", "" if episode.now.state == "WIN" else unreported)
    if final:
        if episode.now.state == "OUT_OF_TIME":
            return EpisodeEnded.because("out_of_time", "the game's own time limit was reached")
        return EpisodeEnded.because("lost")
    if limit := limit or thinking_limit(episode, limits):
        return limit
    return "call" if episode.calls else "deliberate"


class EpisodeRunner:
    """`players` holds, by name, everyone who may come to play this episode."""

    def __init__(
        self,
        context: EpisodeContext,
        players: Mapping[str, Player],
        show: Callable[[Progress], None],
    ) -> None:
        self.context, self._players, self._show = context, dict(players), show
        self._turn: asyncio.Timeout | None = None
        self._moves: dict[Move, Callable[[EpisodeContext], Awaitable[None]]] = {
            "request": request_action,
            "send": send_action,
            "judge": judge,
            "answer": answer_commit,
            "call": run_call,
            "deliberate": self._deliberate,
        }

    @property
    def player(self) -> Player:
        return self._players[self.context.episode.model]

    def swap(self, name: str, player: Player) -> None:
        """Give the next turn to another player. The present one is cut short unless it is paid for.

        An external player's turn, or the wait before a retry, could otherwise last for ever.
        """
        episode, turn = self.context.episode, self._turn
        self._players.setdefault(name, player)
        if name != (episode.next_model or episode.model):
            self.context.journal.add(SwapRequested(model=name))
        if episode.next_model and turn and not turn.expired() and not episode.awaiting_reply:
            turn.reschedule(0)

    async def play(self) -> None:
        """Play until the episode has an ending. Cancelling this gives it the ending `STOPPED`.

        Whatever goes wrong ends this episode alone, unless it is the log that fails. The last
        events are left for the caller to flush.
        """
        context, episode = self.context, self.context.episode
        try:
            if not episode.ending:
                context.journal.add(self.player.resolved(episode.model))
            async with asyncio.timeout(context.ends_at and context.ends_at - time.time()):
                await self._play_moves()
        except TimeoutError:
            if not episode.ending:
                await self.player.abandon_turn(context)
                context.journal.add(_PAST_DEADLINE)
        except asyncio.CancelledError:
            if not episode.ending:
                context.journal.add(STOPPED)
            raise
        finally:
            await context.cleanup.aclose()

    async def _play_moves(self) -> None:
        context, episode = self.context, self.context.episode
        while not episode.ending:
            move = next_move(episode, context.config.limits)
            if isinstance(move, EpisodeEnded):
                context.journal.add(move)
            else:
                self._show(Progress.of(episode, self._phase(move)))
                await self._make(move)

    async def _make(self, move: Move) -> None:
        context = self.context
        try:
            await self._moves[move](context)
        except (LogUnwritable, StaleWriter):
            raise
        except ActorLost as error:
            context.end("actor_died", str(error))
        except UserCodeFailed as error:
            ending = EpisodeEnded.because(_FAULTS.get(move, "harness_failed"), str(error))
            context.journal.add(ending.model_copy(update={"traceback": error.traceback or None}))
            context.show_output(f"{context.episode.stream}: {error}\n{error.traceback}")
        except (Fault, BadInput) as error:
            context.end(_FAULTS.get(move, "harness_failed"), str(error))
        except Exception as error:
            structlog.get_logger().exception("episode failed", game=context.episode.stream)
            context.end("harness_failed", f"{type(error).__name__}: {error}")

    async def _deliberate(self, context: EpisodeContext) -> None:
        stronger = stronger_model(context.episode, context.config.escalation)
        if name := context.episode.next_model:
            self._hand_over(name, "request")
            context.inbox.close(context.episode)
        elif stronger and self.player.can_hand_over(context.episode):
            self._hand_over(stronger, "escalation")
            context.inbox.refuse_waiting(unavailable(context.episode))
        else:
            await self._take_turn(context)

    def _hand_over(self, name: str, reason: Literal["request", "escalation", "deadline"]) -> None:
        player, context = self._players[name], self.context
        swap = ModelSwapped(model=name, reason=reason, policy=player.policy(context.config))
        context.journal.add(swap, player.resolved(name))

    async def _take_turn(self, context: EpisodeContext) -> None:
        try:
            async with asyncio.timeout(None) as self._turn:
                await self.player.take_turn(context)
        except TimeoutError:
            if not (self._turn and self._turn.expired()):
                raise
        except NoMoreCalls:
            self._players.setdefault("builtin", BuiltinPlayer())
            self._hand_over("builtin", "deadline")
        finally:
            self._turn = None

    def _phase(self, move: Move) -> str:
        if move == "call":
            return phase_of(self.context.episode.calls[0].call.tool)
        return "deliberating" if move == "deliberate" else "executing"
