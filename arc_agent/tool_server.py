"""Serves a local socket through which `arc-schema tool` and `arc-schema mcp` reach a live game.

A request and its answer are one line of JSON each. The server only forwards them.
"""

import asyncio
import base64
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError

from arc_agent.inbox import ExternalAnswer
from arc_common.errors import BadInput, Fault, explain
from arc_common.tool_socket import MAX_REQUEST_BYTES, TOO_LARGE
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


class ToolServer:
    def __init__(self, forward: Forward) -> None:
        self._forward = forward
        self._connections: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def serving(self, listener: socket.socket) -> AsyncIterator[None]:
        server = await asyncio.start_unix_server(
            self._accept, sock=listener, limit=MAX_REQUEST_BYTES
        )
        try:
            yield
        finally:
            server.close()
            if self._connections:
                await asyncio.wait(self._connections, timeout=2)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            answer = await self._answer(reader)
        except ValidationError as error:
            answer = {"bad_input": explain(error)}
        except ValueError:
            answer = {"bad_input": TOO_LARGE}
        except (BadInput, Fault, OSError) as error:
            answer = {"bad_input": str(error)}
        with suppress(OSError):
            writer.write(orjson.dumps(answer) + b"\n")
            writer.close()
            await writer.wait_closed()

    async def _answer(self, reader: asyncio.StreamReader) -> dict[str, Any]:
        request = ToolRequest.model_validate_json(await reader.readline())
        hung_up = asyncio.create_task(_until_closed(reader))
        try:
            answer = await self._forward(request, hung_up)
        finally:
            hung_up.cancel()
        fields = vars(answer) | {"image": base64.b64encode(answer.image).decode()}
        # Clients know the opening page by its `system`.
        shown = ("text", "is_error", "image") if answer.system is None else fields
        return {name: fields[name] for name in shown}


async def _until_closed(reader: asyncio.StreamReader) -> None:
    with suppress(OSError):
        while await reader.read(4096):
            pass
