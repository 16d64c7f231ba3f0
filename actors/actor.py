"""What the five actors have in common: each receives typed messages and answers them."""

from abc import ABC, abstractmethod
from typing import Any, Protocol, cast


class Message[Answer]:
    """A message, whose type says what it is answered with."""

    @property
    def repeatable(self) -> bool:
        """Whether it is safe to send again after the actor has died while handling it."""
        return True


class Address(Protocol):
    """Where messages for an actor go. It can itself be sent to another actor in a message."""

    async def send[Answer](self, message: Message[Answer]) -> Answer:
        """Raise what the actor raised, or ActorLost if it died and the answer is unknown."""


class Actor(ABC):
    """A plain class, which is its own address within a process. `on_ray.py` puts it on Ray.

    Whatever it holds is a cache. It serves many episodes at once, so it never blocks its loop.
    """

    async def send[Answer](self, message: Message[Answer]) -> Answer:
        return cast(Answer, await self.handle(message))

    @abstractmethod
    async def handle(self, message: Message[Any]) -> object: ...

    def not_understood(self, message: Message[Any]) -> TypeError:
        return TypeError(f"the {type(self).__name__} does not take {type(message).__name__}")
