"""A language model behind an API."""

import asyncio
import hashlib
from dataclasses import dataclass

import structlog

from arc_agent import providers
from arc_agent.context import EpisodeContext
from arc_agent.limits import stronger_model
from arc_agent.players import context_size, failed_calls
from arc_agent.players.protocol import Player
from arc_agent.prompts import briefing
from arc_agent.providers.estimates import greatest_price, unreported
from arc_agent.providers.keys import Key
from arc_agent.providers.pricing import cost, has_price
from arc_common.errors import BadInput
from configs.schema import Config, Profile
from events import types as e
from events.episode import Episode
from events.folds.dialogue import Conversation
from events.journal import Unrecordable
from events.values import Policy, Usage

_REPLIES_FOR_NOTES = 2
_LISTED_FACTS = ("output_ceiling", "price", "context_tokens")
_LOST_CALL = "the run ended, or its Deliberator actor died, while this call was in flight"


@dataclass
class LanguageModelPlayer(Player):
    name: str
    profile: Profile
    key: Key
    switched_off: tuple[str, ...] = ()

    def check(self, config: Config) -> None:
        """Checking also fits the profile to what the model supports."""
        asked, self.profile = self.profile, asyncio.run(providers.check(self.profile, self.key))
        context_size.require_room(self.name, self.profile, self.policy(config))
        limited = config.limits.max_cost or config.limits.max_cost_per_game
        if limited and not has_price(self.profile):
            raise BadInput(
                f"{self.name} has no known price, so a cost limit cannot be kept: "
                "give its profile a price"
            )
        changed = {
            name: value
            for name, value in self.profile
            if value != getattr(asked, name) and name not in _LISTED_FACTS
        }
        self.switched_off = tuple(changed)
        if changed:
            warning = f"{self.name} lacks part of what its profile asks for, so it plays with"
            structlog.get_logger().warning(warning, **changed)

    def policy(self, config: Config) -> Policy:
        small = context_size.is_small(self.profile)
        return super().policy(config).model_copy(update={"small": small})

    def resolved(self, name: str) -> e.PlayerResolved:
        settings = self.profile.model_dump(mode="json")
        return e.PlayerResolved(model=name, settings=settings, switched_off=self.switched_off)

    def can_hand_over(self, episode: Episode) -> bool:
        """True once the model has had its chance to save the conversation in its notes."""
        conversation = episode.conversation
        if conversation is None or conversation.overflowed or conversation.rejected:
            return True
        if context_size.is_past_saving(self.profile, conversation):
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
            await self.abandon_turn(context)
        elif ending := failed_calls.ending(episode, context.config):
            journal.add(ending)
        elif episode.conversation is None or self.can_hand_over(episode):
            journal.add(*await _fresh_conversation(context))
        else:
            self._prompt(context, episode.conversation)
            await self._ask(context, episode.conversation)

    async def abandon_turn(self, context: EpisodeContext) -> None:
        if context.episode.awaiting_reply:
            context.journal.add(await asyncio.to_thread(self._lost_call, context.episode))

    def _lost_call(self, episode: Episode) -> e.ModelCallFailed:
        """The provider bills a call that nobody heard the end of, so an estimate is counted."""
        profile, used = failed_calls.next_profile(self.profile, episode), Usage()
        if episode.conversation:
            seconds = episode.seconds - episode.call_began
            used = unreported(profile, episode.conversation, Usage(), 0, seconds)
        return e.ModelCallFailed(
            model=self.name,
            cause="transient",
            detail=_LOST_CALL,
            unreported=used,
            cost=cost(profile, used),
        )

    def _prompt(self, context: EpisodeContext, conversation: Conversation) -> None:
        """Ask for notes before a handover, or for a tool call after a reply that had none."""
        leaving = stronger_model(context.episode, context.config.escalation) is not None
        profile = failed_calls.next_profile(self.profile, context.episode)
        full = context_size.is_full(profile, conversation)
        if (leaving or full) and _since_handover(conversation) is None:
            context.journal.add(e.AgentTold(purpose="handover", text=briefing.HANDOVER))
        elif isinstance(reply := conversation.turns[-1], e.ModelReplied):
            tools = (tool["name"] for tool in conversation.opening.tools)
            nudge = e.AgentTold(purpose="nudge", text=briefing.NUDGE)
            context.journal.add(failed_calls.call_in_text(reply, tools) or nudge)

    async def _ask(self, context: EpisodeContext, conversation: Conversation) -> None:
        episode, journal = context.episode, context.journal
        await journal.flush()
        retry_seconds = context.config.limits.retry_seconds
        await asyncio.sleep(failed_calls.wait_before_retry(episode, retry_seconds))
        profile = failed_calls.next_profile(self.profile, episode)
        profile = context_size.within_context(profile, conversation)
        price = await asyncio.to_thread(greatest_price, profile, conversation)
        if not await context.begin_model_call(price):
            return
        # The provider sees this key, so it must not name the game.
        cache_key = hashlib.sha256(f"{context.run_id}/{episode.stream}".encode()).hexdigest()[:32]
        reply = await providers.ask(self.name, profile, self.key, conversation, cache_key)
        try:
            if isinstance(reply, e.ModelReplied):
                calls = (e.ToolCalled(call=call, seen_step=episode.steps) for call in reply.calls)
                journal.add(reply, *calls)
            else:
                self._add_failure(context, reply)
        except Unrecordable as error:
            # The reply is useless, but it was paid for, and the next one may be sound.
            journal.add(
                e.ModelCallFailed(
                    model=self.name,
                    cause="transient",
                    detail=str(error),
                    usage=reply.usage,
                    unreported=reply.unreported,
                    cost=reply.cost,
                )
            )
        await journal.flush()

    def _add_failure(self, context: EpisodeContext, failure: e.ModelCallFailed) -> None:
        episode, journal = context.episode, context.journal
        journal.add(failure := failed_calls.with_feature(failure, self.profile, episode))
        if notice := failed_calls.notice(episode, context.config):
            context.show_output(notice)
        if failure.cause == "malformed":
            journal.add(failed_calls.malformed_call(failure.detail))
        if failure.cause == "truncated" and failed_calls.times_asked_for_less(
            self.profile, episode
        ):
            journal.add(e.AgentTold(purpose="nudge", text=briefing.AFTER_FAILURE["truncated"]))


async def _fresh_conversation(context: EpisodeContext) -> list[e.Event]:
    """The same context would be refused again, so each refusal in a row leaves more of it out.

    The first drops the history, the second the image, and the third the notes.
    """
    refusals = failed_calls.count(context.episode, "refusal")
    opened, told = await briefing.begin_conversation(context, with_notes=refusals <= 2)
    if not refusals:
        return [opened, told]
    told = told.model_copy(update={"image": b""}) if refusals > 1 else told
    return [opened, told, e.AgentTold(purpose="nudge", text=briefing.AFTER_FAILURE["refusal"])]


def _since_handover(conversation: Conversation) -> list[object] | None:
    for index, turn in enumerate(conversation.turns):
        if isinstance(turn, e.AgentTold) and turn.purpose == "handover":
            return [*conversation.turns[index + 1 :]]
    return None
