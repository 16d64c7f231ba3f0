"""Listens for requests, and replies to each."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from arc_common.errors import BadInput, Fault, explain
from arc_common.private_folders import link_to, private_folder
from arc_common.sockets.client import BAD_INPUT, MAX_REQUEST_BYTES, TOO_LARGE, Json

# The future is done once the caller has hung up.
type Replier[Request] = Callable[[Request, asyncio.Future[Any]], Awaitable[Json]]
_LAST_REPLIES_SECONDS = 2


@contextmanager
def listening(name: str, linked_from: Path | None = None) -> Iterator[socket.socket]:
    """Listen in a private folder. `linked_from` is a folder that gets a link of the same name."""
    with private_folder(room=len(name)) as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / name))
        listener.listen(128)
        if linked_from:
            link_to(folder / name, linked_from / name)
        yield listener


@asynccontextmanager
async def serving[Request: BaseModel](
    listener: socket.socket, kind: type[Request], replier: Replier[Request]
) -> AsyncIterator[None]:
    """An error that is meant for users reaches the caller as BadInput."""
    callers: set[asyncio.Task[None]] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError), closing(writer):
            writer.write(json.dumps(await _reply(reader, kind, replier)).encode() + b"\n")
            writer.close()
            await writer.wait_closed()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        callers.add(task := asyncio.create_task(serve(reader, writer)))
        task.add_done_callback(callers.discard)

    server = await asyncio.start_unix_server(accept, sock=listener, limit=MAX_REQUEST_BYTES)
    try:
        yield
    finally:
        server.close()
        if callers:
            await asyncio.wait(callers, timeout=_LAST_REPLIES_SECONDS)


async def _reply[Request: BaseModel](
    reader: asyncio.StreamReader, kind: type[Request], replier: Replier[Request]
) -> Json:
    try:
        line = await reader.readline()
    except ValueError:
        return {BAD_INPUT: TOO_LARGE}
    hung_up = asyncio.create_task(_until_closed(reader))
    try:
        return await replier(kind.model_validate_json(line), hung_up)
    except ValidationError as error:
        return {BAD_INPUT: explain(error)}
    except (BadInput, Fault, OSError, ValueError) as error:
        return {BAD_INPUT: str(error)}
    finally:
        hung_up.cancel()


async def _until_closed(reader: asyncio.StreamReader) -> None:
    with suppress(OSError):
        while await reader.read(4096):
            pass
