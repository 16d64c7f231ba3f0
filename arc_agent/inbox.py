"""Tool calls from outside the run, waiting for their turn in one episode.

The episode's loop runs them one at a time, so a caller that hangs up cannot cut a commit short.
"""

import asyncio
from collections import deque
from dataclasses import dataclass
from typing import Any

from events.folds.commits import Commits
from events.folds.lifecycle import Lifecycle
from events.types import ToolAnswered
from events.values import Call


@dataclass(frozen=True)
class ExternalAnswer:
    """Only the opening page, which answers a request with no call, has `system` to `hide_folder`.

    `label` is the game's neutral name. `hide_folder` means that the run's folder has its real one.
    `refused` marks an error in the call itself, as opposed to one in the code that it submitted.
    """

    text: str
    is_error: bool = False
    image: bytes = b""
    system: str | None = None
    tools: tuple[dict[str, Any], ...] = ()
    label: str = ""
    hide_folder: bool = False
    refused: bool = False

    @classmethod
    def of(cls, event: ToolAnswered) -> "ExternalAnswer":
        return cls(event.text, event.is_error, event.image, refused=event.refused)


@dataclass(frozen=True)
class ExternalCall:
    """`call` is None where the caller asks for the opening page."""

    id: str
    call: Call | None
    seen_step: int

    @classmethod
    def made_now(cls, episode: Commits, call_id: str, call: Call | None) -> "ExternalCall":
        # While a commit is being played, nobody outside knows how it went.
        queue = episode.queue
        seen = queue.first_step - 1 if queue and not queue.answered else episode.steps
        return cls(call_id, call, seen)


class Inbox:
    def __init__(self) -> None:
        self._waiting: deque[ExternalCall] = deque()
        self._arrived = asyncio.Event()
        self._answers: dict[str, asyncio.Future[ExternalAnswer]] = {}
        self._withdrawn: dict[str, asyncio.Event] = {}

    def submit(self, request: ExternalCall) -> asyncio.Future[ExternalAnswer]:
        self._waiting.append(request)
        self._arrived.set()
        return self.expect(request.id)

    def expect(self, call_id: str) -> asyncio.Future[ExternalAnswer]:
        return self._answers.setdefault(call_id, asyncio.get_running_loop().create_future())

    def expects(self, call_id: str) -> bool:
        return call_id in self._answers

    async def take(self) -> ExternalCall:
        while not self._waiting:
            self._arrived.clear()
            await self._arrived.wait()
        return self._waiting.popleft()

    def answer(self, call_id: str, answer: ExternalAnswer) -> None:
        self._withdrawn.pop(call_id, None)
        if (future := self._answers.pop(call_id, None)) and not future.done():
            future.set_result(answer)

    def withdraw(self, call_id: str) -> None:
        """Drop a call whose caller has hung up, unless it has begun."""
        if self.expects(call_id):
            self.withdrawn(call_id).set()
        for request in [request for request in self._waiting if request.id == call_id]:
            self._waiting.remove(request)
            self.answer(call_id, ExternalAnswer("The call was withdrawn.", is_error=True))

    def withdrawn(self, call_id: str) -> asyncio.Event:
        """Return an event that is set once nobody waits for the answer to this call."""
        return self._withdrawn.setdefault(call_id, asyncio.Event())

    def refuse_waiting(self, answer: ExternalAnswer) -> None:
        while self._waiting:
            self.answer(self._waiting.popleft().id, answer)

    def close(self, episode: Lifecycle) -> None:
        self.refuse_waiting(unavailable(episode))
        cut_short = "The run stopped during this call; it goes on at a resume."
        for call_id in list(self._answers):
            self.answer(call_id, ExternalAnswer(cut_short, is_error=True))


def unavailable(episode: Lifecycle) -> ExternalAnswer:
    """A recording's path and the detail of a fault may name the game, so both are left out."""
    text = f"This game is played by {episode.model.partition(':')[0]}, not by an external agent."
    if ending := episode.ending:
        detail = "`arc-schema score` tells why." if ending.reason == "fault" else ending.detail
        text = f"The episode has ended: {ending.reason}. {detail}".strip()
    return ExternalAnswer(text, is_error=True)
