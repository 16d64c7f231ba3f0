"""A user's own class, named as `plugin:MODULE:CLASS` or `agent:MODULE:CLASS`, in a worker."""

import asyncio
import hashlib
import inspect
import math
import pkgutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

from arc_agent.context import EpisodeContext
from arc_agent.limits import OUT_OF_TIME
from arc_agent.players.deliberators import GiveUp, Paid, blind_copy, follow
from arc_agent.players.plugin_worker import PluginHandler, Turn
from arc_agent.players.protocol import Player
from arc_common.errors import BadInput
from arc_common.plugins import load_plugin
from arc_common.processes.pool import TookTooLong, WorkerPool, memory_limit
from arc_common.user_code import UserCodeFailed
from configs.schema import Config
from events.types import ActionsCommitted, ModelReplied, PlayerResolved, Record
from events.values import AS_RECORDED, Call, Policy

_HANDLER, _PROCESSES = f"{PluginHandler.__module__}:{PluginHandler.__name__}", 8
# All episodes of one Deliberator share a pool.
_pools = WeakKeyDictionary[asyncio.AbstractEventLoop, WorkerPool]()


@dataclass
class PluginPlayer(Player):
    """A plug-in may call a language model, so each of its turns counts as a model call."""

    path: str
    _unsent: list[Record] | None = field(default=None, init=False)
    _digest: str | None = field(default=None, init=False)

    def check(self, config: Config) -> None:
        self._take_digest(type(load_plugin(self.path, "deliberate")))

    def _take_digest(self, kind: type) -> None:
        # A module may have no file, or have it in an archive.
        with suppress(TypeError, OSError):
            source = Path(inspect.getfile(kind)).read_bytes()
            self._digest = hashlib.sha256(source).hexdigest()

    def resolved(self, name: str) -> PlayerResolved:
        return PlayerResolved(model=name, settings={"digest": self._digest})

    async def take_turn(self, context: EpisodeContext) -> None:
        if not await context.begin_model_call():
            return
        episode, limits = context.episode, context.config.limits
        left = limits.max_seconds - episode.seconds if limits.max_seconds else math.inf
        try:
            result = await self._ask(context, min(left, limits.plugin_turn_seconds))
        except UserCodeFailed as failure:
            if not (isinstance(failure, TookTooLong) and left < limits.plugin_turn_seconds):
                raise failure.about(f"{episode.model} failed") from None
            context.journal.add(OUT_OF_TIME)
            return
        self._follow(context, result)

    def _follow(self, context: EpisodeContext, result: Call | GiveUp | Paid) -> None:
        if isinstance(result, Paid):
            context.journal.add(_bill(context.episode.model, result))
        follow(context, result.choice if isinstance(result, Paid) else result)

    async def _ask(self, context: EpisodeContext, seconds: float) -> Call | GiveUp | Paid:
        pool, memory = _pool(), memory_limit(context.config.limits.max_memory_mb)
        if whole := self._unsent is None:
            self._unsent = context.journal.follow()
            context.cleanup.push_async_callback(pool.release, self._episode_key(context))
        while True:
            assert self._unsent is not None
            news = blind_copy(context.episode) if whole else self._unsent.copy()
            turn = Turn(self.path, news, isinstance(self, ToolkitAgentPlayer))
            self._unsent.clear()
            result: Call | GiveUp | Paid | None = await pool.ask(
                self._episode_key(context), turn, seconds, memory, context.show_output
            )
            if result is not None:
                return result
            whole = True

    def _episode_key(self, context: EpisodeContext) -> str:
        return f"{context.run_id}/{context.episode.stream}/{self.path}"


class ToolkitAgentPlayer(PluginPlayer):
    """An agent for ARC-AGI-3-Agents. As in the toolkit, any action is played and charged."""

    needs_sandbox = False
    can_take_over = False

    def check(self, config: Config) -> None:
        self._take_digest(_agent_class(self.path))

    def policy(self, config: Config) -> Policy:
        return AS_RECORDED

    def _follow(self, context: EpisodeContext, result: Call | GiveUp | Paid) -> None:
        if not (isinstance(result, Call) and isinstance(result.arguments, dict)):
            super()._follow(context, result)
            return
        if note := result.arguments["note"]:
            name = context.episode.model
            context.journal.add(
                ModelReplied(model=name, output=(), reasoning=note, calls=(result,))
            )
        context.journal.add(ActionsCommitted(actions=result.arguments["actions"]))


def _agent_class(path: str) -> type:
    try:
        kind: type = pkgutil.resolve_name(path)
    except (Exception, SystemExit) as error:
        raise BadInput(f"cannot load {path!r}: {UserCodeFailed.of(error)}") from None
    for method in ("choose_action", "is_done"):
        if not callable(getattr(kind, method, None)):
            raise BadInput(f"{path} has no method {method}()")
    return kind


def _pool() -> WorkerPool:
    pool = WorkerPool(_HANDLER, _PROCESSES, one_at_a_time=False)
    return _pools.setdefault(asyncio.get_running_loop(), pool)


def _bill(name: str, paid: Paid) -> ModelReplied:
    calls = (paid.choice,) if isinstance(paid.choice, Call) else ()
    return ModelReplied(model=name, output=(), calls=calls, usage=paid.usage, cost=paid.cost)
