"""The address of an actor on Ray."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from actors.actor import Message
from actors.ray_memory import wait_for_memory
from arc_common.errors import ActorLost

_RESTART_SECONDS, _PING_SECONDS, _DEATHS_PER_MESSAGE = 180, 10, 10


@dataclass(frozen=True)
class RayAddress:
    """Ray restarts an actor that dies. A repeatable message is then sent to it again."""

    name: str
    handle: Any

    async def send[Answer](self, message: Message[Answer]) -> Answer:
        from ray.exceptions import RayError, RayTaskError

        if not message.repeatable:
            # A failure below then means that the actor died with the message, and not before it.
            await self._until_alive()
        for _ in range(_DEATHS_PER_MESSAGE):
            try:
                answer: Answer = await self.handle.send.remote(message)
                return answer
            except RayTaskError as error:
                raise error.cause from None
            except RayError:
                # A shortage of memory counts as one death, however long it lasts.
                await wait_for_memory()
                if not message.repeatable:
                    break
                await self._until_alive()
        raise ActorLost(f"the {self.name} actor died")

    async def _until_alive(self) -> None:
        from ray.exceptions import ActorDiedError, RayError

        deadline = time.monotonic() + _RESTART_SECONDS
        while True:
            try:
                await asyncio.wait_for(self.handle.ping.remote(), _PING_SECONDS)
                return
            except TimeoutError:
                # Ray holds a call back, with no error, while its actor is killed at each start.
                await wait_for_memory()
            except RayError as error:
                never_started = isinstance(error, ActorDiedError) and error.actor_init_failed
                if not never_started and await wait_for_memory():
                    deadline = time.monotonic() + _RESTART_SECONDS
                if never_started or time.monotonic() > deadline:
                    cause = str(error).strip().rpartition("\n")[2]
                    raise ActorNotStarted(
                        f"the {self.name} actor does not start: {cause}"
                    ) from None
                await asyncio.sleep(0.1)


class ActorNotStarted(ActorLost):
    """The actor did not come up, so there is no use in sending to it again."""
