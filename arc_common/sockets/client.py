"""Sends a request and waits for its reply. It imports little, so that commands start at once."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from arc_common.errors import BadInput, NotLive

Json = dict[str, Any]
MAX_REQUEST_BYTES = 4 * 2**20
TOO_LARGE = "a call may be 4 MB at most, and a file or a script 200,000 characters"
# A reply with this field is a refusal, and the field says why.
BAD_INPUT = "bad_input"


def ask(address: Path, request: Json, seconds: float | None = None) -> Json:
    """Raises NotLive if no reply can come, BadInput for a refusal, and TimeoutError."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        return _exchange(connection, address, request)


async def ask_async(address: Path, request: Json) -> Json:
    """Cancelling this hangs up, from which the server learns that nobody waits."""
    import asyncio

    with socket.socket(socket.AF_UNIX) as connection:
        try:
            return await asyncio.to_thread(_exchange, connection, address, request)
        finally:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def _exchange(connection: socket.socket, address: Path, request: Json) -> Json:
    line = json.dumps(request, ensure_ascii=False).encode(errors="replace")
    if len(line) >= MAX_REQUEST_BYTES:
        raise BadInput(f"nothing was sent: {TOO_LARGE}")
    try:
        # The address may be a link, and too long to connect to.
        connection.connect(os.path.realpath(address))
    except OSError:
        raise NotLive("nobody listens") from None
    answered = b""
    with suppress(ConnectionError), connection.makefile("rb") as reader:
        connection.sendall(line + b"\n")
        answered = reader.readline()
    if not answered.endswith(b"\n"):
        raise NotLive("no reply came", reached=True)
    reply: Json = json.loads(answered)
    if BAD_INPUT in reply:
        raise BadInput(reply[BAD_INPUT])
    return reply
