"""The player that keeps a coding agent running, and records what it says and calls."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from arc_agent.context import EpisodeContext
from arc_agent.inbox import ExternalAnswer, ExternalCall
from arc_agent.limits import OUT_OF_TIME
from arc_agent.players import failed_calls
from arc_agent.players.coding_agents.claude_code import ClaudeCode
from arc_agent.players.coding_agents.codex import Codex
from arc_agent.players.coding_agents.endpoint import open_endpoint
from arc_agent.players.coding_agents.installation import Installation
from arc_agent.players.coding_agents.launch import Launch
from arc_agent.players.coding_agents.program import AgentProgram, Reply
from arc_agent.players.external import accept
from arc_agent.players.protocol import Player
from arc_agent.prompts.briefing import NUDGE, brief
from arc_agent.prompts.system import system_prompt
from arc_agent.providers.pricing import cost
from arc_agent.tools.registry import specifications
from configs.coding_agent_settings import CodingAgent, CodingAgentName
from configs.schema import Config, Profile
from events import types as e
from events.episode import Episode
from events.folds.dialogue import Conversation
from events.journal import Unrecordable

PROGRAMS: dict[CodingAgentName, type[AgentProgram]] = {"claude-code": ClaudeCode, "codex": Codex}
# Claude Code would attach any file that a prompt names, so the player's notes stay out of it.
BEGIN = "Play the game until it is won. Call inspect first: its result shows where the game stands."
_SWAP_POLL_SECONDS = 0.5


class CodingAgentPlayer(Player):
    """The program's conversation is a cache. Without it, a new one begins from the briefing."""

    def __init__(self, kind: CodingAgentName, model_id: str, config: Config) -> None:
        self._kind, self._model_id = kind, model_id
        self._type, self._settings = PROGRAMS[kind], config.coding_agents.get(kind, CodingAgent())
        self._installation = Installation(kind, self._type, self._settings)
        self._folder: Path | None = None
        self._program: AgentProgram | None = None
        self._conversation: Conversation | None = None
        self._launch: Launch | None = None
        self._needs_permit = False

    def check(self, config: Config) -> None:
        self._installation.check()

    def resolved(self, name: str) -> e.PlayerResolved:
        found = {"command": self._installation.command, "version": self._installation.version}
        settings = self._settings.model_dump(mode="json") | found | {"id": self._model_id or None}
        return e.PlayerResolved(model=name, settings=settings)

    async def take_turn(self, context: EpisodeContext) -> None:
        episode, allowed = context.episode, context.config.limits.max_seconds
        try:
            async with asyncio.timeout(allowed - episode.seconds if allowed else None):
                if self._launch and self._conversation is episode.conversation:
                    await self._follow(context, self._launch)
                else:
                    await self._start(context)
        except TimeoutError:
            context.journal.add(OUT_OF_TIME)

    async def _start(self, context: EpisodeContext) -> None:
        episode, journal = context.episode, context.journal
        await self._stop()
        limited = episode.failures and episode.failures[-1].retry_after
        if not limited and (ending := failed_calls.ending(episode, context.config)):
            journal.add(ending)
            return
        await journal.flush()
        await asyncio.sleep(_wait_before_launch(episode, context.config.limits.retry_seconds))
        if not self._folder:
            self._folder = await open_endpoint(context)
            context.cleanup.push_async_callback(self._stop)
            context.cleanup.callback(asyncio.create_task(self._stop_when_replaced(episode)).cancel)
        program, system = self._program, system_prompt(episode.policy, episode.world)
        known = self._conversation if self._conversation is episode.conversation else None
        if not (program and program.session and known) or known.overflowed or known.rejected:
            program = self._program = self._type(self._folder, self._installation.environment)
            tools = specifications(episode.policy)
            journal.add(e.ConversationOpened(model=episode.model, system=system, tools=tools))
            self._conversation = episode.conversation
        prompt = NUDGE if program.session else BEGIN
        journal.add(e.AgentTold(purpose="nudge" if program.session else "briefing", text=prompt))
        if await context.begin_model_call():
            extra = [*(("--model", self._model_id) if self._model_id else ())]
            arguments = program.arguments(system, prompt, [*extra, *self._settings.arguments])
            self._launch = Launch(program, self._installation.command + arguments)
            self._needs_permit = False

    async def _follow(self, context: EpisodeContext, launch: Launch) -> None:
        # The program calls its model without asking, so the run's limits are checked after each
        # reply, while it waits for its next result.
        if self._needs_permit and not await context.begin_model_call():
            return
        replies, request = await launch.news(context.inbox)
        self._needs_permit = bool(replies)
        for reply in replies:
            await self._record(context, reply)
        if context.episode.ending:
            return
        if request:
            await _serve(context, request)
        elif not replies:
            await self._stop()
            _record_exit(context, launch)

    async def _record(self, context: EpisodeContext, reply: Reply) -> None:
        profile = Profile(
            provider=self._type.provider,
            id=reply.model_id or self._kind,
            price=self._settings.price,
            cache_ttl=reply.cache_ttl,
        )
        dollars = await asyncio.to_thread(cost, profile, reply.usage)
        try:
            context.journal.add(_as_event(context.episode.model, reply, dollars))
        except Unrecordable:
            # It was paid for all the same.
            broken = replace(reply, complete=False)
            context.journal.add(_as_event(context.episode.model, broken, dollars))
        if dollars is None and context.config.limits.max_cost and not context.episode.ending:
            context.end(
                "player_failed",
                f"{profile.id} has no known price, so a cost limit cannot be kept: "
                f"set coding_agents.{self._kind}.price",
            )

    async def _stop(self) -> None:
        launch, self._launch = self._launch, None
        if launch:
            await launch.process.stop()

    async def _stop_when_replaced(self, episode: Episode) -> None:
        """A player that has been swapped out gets no turn in which to stop its program."""
        while True:
            await asyncio.sleep(_SWAP_POLL_SECONDS)
            if self._conversation is not episode.conversation:
                await self._stop()


def _as_event(player: str, reply: Reply, dollars: float | None) -> e.Event:
    if not reply.complete:
        detail = "the reply broke off, or could not be stored"
        return e.ModelCallFailed(
            model=player, cause="transient", detail=detail, usage=reply.usage, cost=dollars
        )
    return e.ModelReplied(
        model=player,
        output=tuple(reply.output),
        text="\n\n".join(filter(None, reply.text)),
        reasoning="\n\n".join(filter(None, reply.reasoning)),
        calls=tuple(reply.calls),
        usage=reply.usage,
        cost=dollars,
    )


async def _serve(context: EpisodeContext, request: ExternalCall) -> None:
    if request.call:
        accept(context, request, request.call)
    else:
        context.journal.add(told := await brief(context))
        context.inbox.answer(request.id, ExternalAnswer(told.text, image=told.image))


def _record_exit(context: EpisodeContext, launch: Launch) -> None:
    if not (failure := launch.failure()):
        return
    episode = context.episode
    context.journal.add(e.ModelCallFailed(model=episode.model, **failure._asdict()))
    notice = f"{episode.stream}: {episode.model} stopped: {failure.detail}"
    if failure.retry_after:
        then = datetime.now().astimezone() + timedelta(seconds=failure.retry_after)
        notice += f" (it starts again at {then:%Y-%m-%d %H:%M %Z})"
    context.show_output(f"{notice}\n")


def _wait_before_launch(episode: Episode, retry_seconds: float) -> float:
    """A usage limit is waited out however long it lasts."""
    backoff = failed_calls.wait_before_retry(episode, retry_seconds)
    if not (episode.failures and episode.last_time and episode.failures[-1].retry_after):
        return backoff
    waited = (datetime.now(UTC) - episode.last_time).total_seconds()
    return max(episode.failures[-1].retry_after - waited, backoff)
