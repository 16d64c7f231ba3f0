"""A user's own class, named as `plugin:MODULE:CLASS`."""

import asyncio
import inspect
import math
from dataclasses import dataclass, field

from arc_agent.context import EpisodeContext
from arc_agent.players.deliberators import Deliberator, GiveUp, Paid, blind_copy, follow
from arc_agent.players.protocol import Player
from arc_common.errors import Fault
from arc_common.plugins import describe_failure, load_plugin
from configs.schema import Config
from events.episode import Episode
from events.types import ModelReplied
from events.values import Call


@dataclass
class PluginPlayer(Player):
    """A plug-in may call a language model, so each of its turns counts as a model call."""

    path: str
    _instance: Deliberator | None = field(default=None, init=False)

    def check(self, config: Config) -> None:
        load_plugin(self.path, "deliberate")

    async def take_turn(self, context: EpisodeContext) -> None:
        if not await context.begin_model_call():
            return
        name = context.episode.model
        try:
            made = await asyncio.to_thread(self._deliberate, blind_copy(context.episode))
            result = await made if inspect.isawaitable(made) else made
            if isinstance(result, Paid):
                context.journal.add(_bill(name, result))
            choice = result.choice if isinstance(result, Paid) else result
            if not isinstance(choice, Call | GiveUp):
                found = type(choice).__name__
                raise TypeError(f"deliberate() must return a Call or a GiveUp, not {found}")
        except (Exception, SystemExit) as error:
            raise Fault(f"{name} failed: {describe_failure(error)}") from None
        follow(context, choice)

    def _deliberate(self, episode: Episode) -> object:
        if self._instance is None:
            self._instance = load_plugin(self.path, "deliberate")
        return self._instance.deliberate(episode)


def _bill(name: str, paid: Paid) -> ModelReplied:
    if not 0 <= paid.cost < math.inf:
        raise ValueError(f"the cost of a choice must be 0 or more dollars, not {paid.cost}")
    calls = (paid.choice,) if isinstance(paid.choice, Call) else ()
    return ModelReplied(model=name, output=(), calls=calls, usage=paid.usage, cost=paid.cost)
