"""Runs players' plug-ins inside a worker process."""

import asyncio
import inspect
import math
import pkgutil
from dataclasses import dataclass

from pydantic_core import to_jsonable_python

from arc_agent.players.deliberators import Deliberator, GiveUp, Paid
from events.episode import Episode
from events.journal import well_formed
from events.types import Record
from events.values import Call


@dataclass(frozen=True)
class Turn:
    """`news` is the whole episode, or the records that were added since the last turn."""

    path: str
    news: Episode | list[Record]
    is_toolkit_agent: bool = False


class PluginHandler:
    def __init__(self) -> None:
        self._playing: dict[str, tuple[Deliberator, Episode]] = {}

    async def handle(self, episode_key: str, turn: Turn) -> Call | GiveUp | Paid | None:
        """Return None where the whole episode is needed first."""
        if isinstance(turn.news, Episode):
            made = await asyncio.to_thread(_made, turn)
            self._playing[episode_key] = made, turn.news
        elif episode_key not in self._playing:
            return None
        plugin, episode = self._playing[episode_key]
        for record in turn.news if isinstance(turn.news, list) else ():
            episode.apply(record)
        result = await asyncio.to_thread(plugin.deliberate, episode)
        return _checked(await result if inspect.isawaitable(result) else result)

    def forget(self, episode_key: str) -> None:
        self._playing.pop(episode_key, None)


def _made(turn: Turn) -> Deliberator:
    if turn.is_toolkit_agent:
        # The engine is slow to import, and other plug-ins do without it.
        from arc_agent.players.toolkit_agent import ToolkitAgent

        return ToolkitAgent(turn.path)
    plugin: Deliberator = pkgutil.resolve_name(turn.path)()
    return plugin


def _checked(result: object) -> Call | GiveUp | Paid:
    if isinstance(result, Paid):
        if not 0 <= result.cost < math.inf:
            raise ValueError(f"the cost of a choice must be 0 or more dollars, not {result.cost}")
        if isinstance(choice := _checked(result.choice), Call | GiveUp):
            return Paid(choice, float(result.cost), result.usage)
    elif isinstance(result, GiveUp):
        return GiveUp(str(result.reason))
    elif isinstance(result, Call):
        # Only plain values leave this process, so that no class of the user's is loaded elsewhere.
        return Call.model_validate(to_jsonable_python(well_formed(result.model_dump())))
    raise TypeError(f"deliberate() must return a Call or a GiveUp, not {type(result).__name__}")
