"""The local socket through which `arc-schema tool` and `arc-schema mcp` reach a live run.

A request and its answer are one line of JSON each. Calls to an episode take effect one at a time,
in its own loop, so a caller that hangs up cannot cut a commit short.
"""

import asyncio
import base64
import socket
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError

from arc_common.errors import BadInput, explain
from events.episode import Episode
from events.run import Run
from events.values import Call

DOOR_NAME = "door.sock"
_MAX_REQUEST_BYTES = 4 * 2**20


class _Request(BaseModel):
    game: str
    call: Call | None = None


@dataclass
class Visit:
    """A call, or with none a wish to be briefed."""

    call: Call | None
    seen_step: int
    reader: asyncio.StreamReader
    answered: asyncio.Future[dict[str, Any]]

    def answer(self, text: str, is_error: bool = False, image: bytes = b"", **more: Any) -> None:
        encoded = base64.b64encode(image).decode()
        self.answered.set_result({"text": text, "is_error": is_error, "image": encoded, **more})


@contextmanager
def listening(run: Path) -> Iterator[socket.socket]:
    """In a folder that only this user can enter; a run's own path may be too long for a socket."""
    link = run / DOOR_NAME
    with (
        tempfile.TemporaryDirectory(prefix="arc-") as folder,
        socket.socket(socket.AF_UNIX) as door,
    ):
        door.bind(f"{folder}/{DOOR_NAME}")
        door.listen(128)
        link.unlink(missing_ok=True)
        link.symlink_to(f"{folder}/{DOOR_NAME}")
        try:
            yield door
        finally:
            link.unlink(missing_ok=True)


class Door:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._waiting: defaultdict[str, asyncio.Queue[Visit]] = defaultdict(asyncio.Queue)
        self._answering: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def open(self, listener: socket.socket) -> AsyncIterator[None]:
        server = await asyncio.start_unix_server(
            self._greet, sock=listener, limit=_MAX_REQUEST_BYTES
        )
        try:
            yield
        finally:
            server.close()
            if self._answering:
                await asyncio.wait(self._answering, timeout=2)

    async def next_visit(self, stream: str) -> Visit:
        """One whose caller has hung up before its turn is dropped."""
        while (visit := await self._waiting[stream].get()).reader.at_eof():
            visit.answer("cancelled")
        return visit

    def turn_away(self, episode: Episode) -> None:
        waiting = self._waiting[episode.stream]
        while not waiting.empty():
            waiting.get_nowait().answer(_unavailable(episode), is_error=True)

    def _greet(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._attend(reader, writer))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            answer = await self._answer(await reader.readline(), reader)
        except ValidationError as error:
            answer = {"bad_input": explain(error)}
        except ValueError:
            answer = {"bad_input": f"a call may be {_MAX_REQUEST_BYTES >> 20} MB at most"}
        except (BadInput, OSError) as error:
            answer = {"bad_input": str(error)}
        with suppress(OSError):
            writer.write(orjson.dumps(answer) + b"\n")
            writer.close()
            await writer.wait_closed()

    async def _answer(self, line: bytes, reader: asyncio.StreamReader) -> dict[str, Any]:
        request = _Request.model_validate_json(line)
        episode = self._run.find(request.game)
        if episode.ending or episode.model != "external":
            return {"text": _unavailable(episode), "is_error": True}
        queue = episode.queue
        # While a commit runs, nobody outside knows how it went.
        seen = queue.first_step - 1 if queue and not queue.answered else episode.steps
        visit = Visit(request.call, seen, reader, asyncio.get_running_loop().create_future())
        self._waiting[episode.stream].put_nowait(visit)
        return await asyncio.shield(visit.answered)


def _unavailable(episode: Episode) -> str:
    if ending := episode.ending:
        return f"The episode has ended: {ending.reason}. {ending.detail}".strip()
    return f"This game is played by {episode.model}, not by an external agent."
