"""The requests and answers by which `arc-schema tool` and `arc-schema mcp` reach a live game."""

import asyncio
import base64
import socket
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

from pydantic import BaseModel

from arc_agent.inbox import ExternalAnswer
from arc_common.sockets.client import Json
from arc_common.sockets.server import serving
from events.values import Call


class ToolRequest(BaseModel):
    """With no `game` it asks for the list of games, and with no `call` for the opening page.

    `describe` asks for the prompt and the tools alone, which need not wait for the game. `folder`
    is the run's folder as the caller wrote it.
    """

    game: str
    call: Call | None = None
    describe: bool = False
    folder: str = ""


# The future is done once the caller has hung up.
Forward = Callable[[ToolRequest, asyncio.Future[Any]], Awaitable[ExternalAnswer]]


def serving_tools(listener: socket.socket, forward: Forward) -> AbstractAsyncContextManager[None]:
    async def reply(request: ToolRequest, hung_up: asyncio.Future[Any]) -> Json:
        answer = await forward(request, hung_up)
        return vars(answer) | {"image": base64.b64encode(answer.image).decode()}

    return serving(listener, ToolRequest, reply)
