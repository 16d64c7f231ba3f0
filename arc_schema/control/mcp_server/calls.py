"""Passes an MCP client's calls to the run, and answers each before the client stops waiting."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp import types

from arc_common.errors import BadInput
from arc_common.sockets.client import Json
from arc_common.terminal import printable
from arc_schema.control import tool_client

# Codex gives up on a call after 300 seconds.
ANSWER_SECONDS, PROGRESS_SECONDS = 180.0, 5.0
STILL_RUNNING = (
    "The call is still running. Make the same call again to wait for its result; it will not run "
    "twice. Any other call ends the wait, and cancels this one unless it acts or writes."
)


class Calls:
    """The server may start before the run does, so each call finds the run anew."""

    def __init__(self, run: Path, game: str) -> None:
        self._run, self._game = run, game
        self._briefed = False
        self._overdue: dict[str, asyncio.Task[types.CallToolResult]] = {}

    async def describe(self) -> Json:
        """Return the prompt and the tools. This does not wait for the game."""
        return await self._send(None, describe=True)

    async def call(
        self, tool: str, arguments: Any, report: Callable[[float], Awaitable[None]]
    ) -> types.CallToolResult:
        """`report` is told every few seconds how long the call has taken."""
        key, began = json.dumps([tool, arguments or {}], sort_keys=True), time.monotonic()
        running = self._overdue.pop(key, None)
        missed = [] if running else self._give_up_on_overdue_calls()
        running = running or asyncio.create_task(self._result(tool, arguments))
        try:
            while not (await asyncio.wait([running], timeout=PROGRESS_SECONDS))[0]:
                if (seconds := time.monotonic() - began) >= ANSWER_SECONDS:
                    self._overdue[key] = running
                    return types.CallToolResult(content=[_text(STILL_RUNNING), *missed])
                await report(seconds)
        finally:
            if self._overdue.get(key) is not running:
                # This hangs up, from which the run learns that nobody waits for a search.
                running.cancel()
        result = running.result()
        return result.model_copy(update={"content": [*result.content, *missed]})

    def _give_up_on_overdue_calls(self) -> list[types.ContentBlock]:
        """Return the results of those that have finished meanwhile."""
        overdue, self._overdue = self._overdue.values(), {}
        finished = [task.result() for task in overdue if not task.cancel()]
        heading = _text("Your earlier call has finished meanwhile. Its result follows.")
        return [block for result in finished for block in (heading, *result.content)]

    async def _result(self, tool: str, arguments: Any) -> types.CallToolResult:
        try:
            answer = await self._send(tool, arguments)
        except BadInput as error:
            return types.CallToolResult(content=[_text(str(error))], is_error=True)
        content = _content(answer)
        with suppress(BadInput):
            content += await self._briefing()
        return types.CallToolResult(content=content, is_error=answer["is_error"])

    async def _briefing(self) -> list[types.ContentBlock]:
        """Clients cut or hide instructions, so the method comes with the first result."""
        if self._briefed:
            return []
        page = await self._send(None)
        if self._briefed or page["is_error"]:
            return []
        self._briefed = True
        # A coding agent that the harness started has the method in its system prompt.
        return [_text(page["system"]), *_content(page)] if page.get("system") else _content(page)

    async def _send(self, tool: str | None, arguments: Any = None, **more: Any) -> Json:
        request = tool_client.request(self._game, tool, arguments, **more)
        return await tool_client.call_async(self._run, request)


def _content(answer: Json) -> list[types.ContentBlock]:
    content: list[types.ContentBlock] = [_text(answer["text"])]
    if answer.get("image"):
        content.append(types.ImageContent(data=answer["image"], mime_type="image/png"))
    return content


def _text(text: str) -> types.TextContent:
    return types.TextContent(text=printable(text))
