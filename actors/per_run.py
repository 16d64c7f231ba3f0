"""Lets one process serve several runs, as those of an experiment. A run is named by its folder."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from actors.actor import Actor, Address, Message


@dataclass(frozen=True)
class ForRun[Answer](Message[Answer]):
    """A message, together with the run that it is about."""

    run: Path
    message: Message[Answer]

    @property
    def repeatable(self) -> bool:
        return self.message.repeatable


@dataclass(frozen=True)
class RunAddress:
    """The address of an actor that serves several runs, as one of those runs uses it."""

    actor: Address
    run: Path

    async def send[Answer](self, message: Message[Answer]) -> Answer:
        return await self.actor.send(ForRun(self.run, message))


@dataclass(frozen=True)
class CacheAddress:
    """The address of an actor that keeps one cache for the episodes of all runs.

    Streams have the same names in every run, so each name is sent with the run's before it.
    """

    actor: Address
    run: Path

    async def send[Answer](self, message: Message[Answer]) -> Answer:
        named: Any = message
        if update := getattr(message, "update", None):
            named = replace(named, update=replace(update, stream=f"{self.run}/{update.stream}"))
        else:
            named = replace(named, stream=f"{self.run}/{named.stream}")
        answer: Answer = await self.actor.send(named)
        return answer


class PerRun(Actor):
    """Keeps one actor of a kind for each run, so that the kind need not know of other runs."""

    def __init__(self, kind: Callable[[], Actor]) -> None:
        self._actors = defaultdict[Path, Actor](kind)

    async def handle(self, message: Message[Any]) -> object:
        if not isinstance(message, ForRun):
            raise self.not_understood(message)
        return await self._actors[message.run].handle(message.message)
