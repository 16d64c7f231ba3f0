"""A language model behind an API."""

import asyncio
import hashlib
import random
from dataclasses import dataclass

import structlog
from pydantic import SecretStr

from arc_agent import providers
from arc_agent.context import EpisodeContext
from arc_agent.limits import stronger_model
from arc_agent.players.protocol import Player
from arc_agent.prompts import briefing
from arc_agent.providers.pricing import has_price
from arc_common.errors import BadInput
from configs.schema import Config, Profile
from events import types as e
from events.episode import Episode
from events.folds.dialogue import Conversation, Dialogue
from events.journal import Unrecordable

_LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 120.0, 900.0
_REPLIES_FOR_NOTES = 2
_LOST_CALL = "the run was stopped, or its Deliberator actor died, while this call was in flight"


@dataclass(frozen=True)
class LanguageModelPlayer(Player):
    name: str
    profile: Profile
    key: SecretStr | None

    def check(self, config: Config) -> None:
        if config.limits.max_cost and not has_price(self.profile):
            raise BadInput(
                f"{self.name} has no known price, so a cost limit cannot be kept: "
                "give its profile a price"
            )
        asyncio.run(providers.check(self.profile, self.key))

    def can_hand_over(self, episode: Episode) -> bool:
        """True once the model has had its chance to save the conversation in its notes."""
        conversation = episode.conversation
        if conversation is None or conversation.overflowed:
            return True
        turns = _since_handover(conversation) or []
        saved = any(
            isinstance(turn, e.ToolAnswered) and turn.tool == "write_notes" and not turn.is_error
            for turn in turns
        )
        replies = sum(isinstance(turn, e.ModelReplied) for turn in turns)
        return saved or replies >= _REPLIES_FOR_NOTES

    async def take_turn(self, context: EpisodeContext) -> None:
        episode, journal = context.episode, context.journal
        if episode.awaiting_reply:
            journal.add(e.ModelCallFailed(model=self.name, cause="transient", detail=_LOST_CALL))
        elif ending := _ending_after_failures(episode, context.config.limits.max_retries):
            journal.add(ending)
        elif episode.conversation is None or self.can_hand_over(episode):
            journal.add(*await asyncio.to_thread(briefing.open_conversation, episode))
        else:
            self._prompt(context, episode.conversation)
            await self._ask(context, episode.conversation)

    def _prompt(self, context: EpisodeContext, conversation: Conversation) -> None:
        """Ask for notes before a handover, or for a tool call after a reply that had none."""
        leaving = stronger_model(context.episode, context.config.escalation) is not None
        full = conversation.tokens >= self.profile.handover_tokens
        if (leaving or full) and _since_handover(conversation) is None:
            context.journal.add(e.AgentTold(purpose="handover", text=briefing.HANDOVER))
        elif isinstance(conversation.turns[-1], e.ModelReplied):
            context.journal.add(e.AgentTold(purpose="nudge", text=briefing.NUDGE))

    async def _ask(self, context: EpisodeContext, conversation: Conversation) -> None:
        episode, journal = context.episode, context.journal
        await journal.flush()
        await asyncio.sleep(_wait_before_retry(episode, context.config.limits.retry_seconds))
        if not await context.begin_model_call():
            return
        # The provider sees this key, so it must not name the game.
        cache_key = hashlib.sha256(f"{context.run_id}/{episode.stream}".encode()).hexdigest()[:32]
        reply = await providers.ask(self.name, self.profile, self.key, conversation, cache_key)
        try:
            journal.add(reply, *_sequel(episode, reply))
        except Unrecordable as error:
            # The reply is useless, but it was paid for, and the next one may be sound.
            journal.add(
                e.ModelCallFailed(
                    model=self.name,
                    cause="transient",
                    detail=str(error),
                    usage=reply.usage,
                    cost=reply.cost,
                )
            )
        await journal.flush()


def _since_handover(conversation: Conversation) -> list[object] | None:
    for index, turn in enumerate(conversation.turns):
        if isinstance(turn, e.AgentTold) and turn.purpose == "handover":
            return [*conversation.turns[index + 1 :]]
    return None


def _ending_after_failures(episode: Dialogue, max_retries: int) -> e.EpisodeEnded | None:
    if not (failures := episode.failures):
        return None
    name, last = episode.model, failures[-1]
    if last.cause == "fatal":
        return e.EpisodeEnded.because("player_failed", f"{name} failed: {last.detail}")
    if sum(failure.cause == "overflow" for failure in failures) > 1:
        detail = f"even a fresh conversation is too long for {name}: {last.detail}"
        return e.EpisodeEnded.because("player_failed", detail)
    if len(failures) > max_retries:
        detail = f"{name} failed {len(failures)} times in a row: {last.detail}"
        passing = last.cause == "transient"
        return e.EpisodeEnded.because(
            "provider_unavailable" if passing else "player_failed", detail
        )
    return None


def _wait_before_retry(episode: Dialogue, retry_seconds: float) -> float:
    if not episode.failures or (last := episode.failures[-1]).cause != "transient":
        return 0
    backoff: float = min(retry_seconds * 2 ** (len(episode.failures) - 1), _LONGEST_BACKOFF)
    # The jitter keeps games that were refused together from coming back together.
    return max(
        min(last.retry_after or 0, _LONGEST_RETRY_AFTER), backoff * random.uniform(0.75, 1.25)
    )


def _sequel(episode: Episode, reply: e.ModelReplied | e.ModelCallFailed) -> list[e.Event]:
    if isinstance(reply, e.ModelReplied):
        return [e.ToolCalled(call=call, seen_step=episode.steps) for call in reply.calls]
    structlog.get_logger().warning(
        "model call failed", game=episode.stream, cause=reply.cause, detail=reply.detail[:200]
    )
    advice = briefing.AFTER_FAILURE.get(reply.cause)
    return [e.AgentTold(purpose="nudge", text=advice)] if advice else []
