"""One launch of a coding agent, from its start to its exit."""

import asyncio
import signal
import time
from contextlib import suppress

from arc_agent.inbox import ExternalCall, Inbox
from arc_agent.players.coding_agents.process import AgentProcess
from arc_agent.players.coding_agents.program import AgentProgram, LaunchFailure, Reply

_POLL_SECONDS = 0.1
# A reply and its tool call reach us by two routes, and the first waits this long for the other.
PAIRING_SECONDS = 2.0
# A scheduler signals every process at once. The run's own stop then comes within this time, and
# the program's exit is not its failure.
_STOP_SECONDS = 2.0
_TERMINATED = (-signal.SIGTERM, 128 + signal.SIGTERM)


class Launch:
    def __init__(self, program: AgentProgram, command: list[str]) -> None:
        self._program, self._resumes = program, program.session is not None
        program.session, program.failure, program.stuck = None, None, False
        self.process = AgentProcess(command, program.environment, program.output)
        self._calls_to_come = 0
        self._replied = False

    async def news(self, inbox: Inbox) -> tuple[list[Reply], ExternalCall | None]:
        """Wait for replies and the call that follows them. Having neither means it has exited."""
        replies: list[Reply] = []
        request, deadline = None, None
        while True:
            exited = self.process.status is not None
            replies += self._read()
            if exited:
                if not replies and self.process.status in _TERMINATED and not self._program.stuck:
                    await asyncio.sleep(_STOP_SECONDS)
                return replies, request
            if replies or request:
                deadline = deadline or time.monotonic() + PAIRING_SECONDS
                paired = bool(request) == (self._calls_to_come > 0)
                if paired or (request and not request.call) or time.monotonic() > deadline:
                    self._calls_to_come -= bool(request and request.call)
                    return replies, request
            if request:
                await asyncio.sleep(_POLL_SECONDS / 10)
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    request = await inbox.take()

    def _read(self) -> list[Reply]:
        if replies := self._program.read():
            self._replied, self._calls_to_come = True, replies[-1].own_calls
        if self._program.stuck:
            self.process.ask_to_stop()
        return replies

    def failure(self) -> LaunchFailure | None:
        """Say why it exited. None means that the model simply ended its turn."""
        program, status = self._program, self.process.status or 0
        if program.failure or (status == 0 and self._replied):
            return program.failure
        # A program that exits by itself before it opens a conversation would do so every time.
        hopeless = status >= 0 and not self._resumes and not program.session
        detail = f"it exited with status {status}: {self.process.last_words or 'no message'}"
        return LaunchFailure("fatal" if hopeless else "transient", detail)
