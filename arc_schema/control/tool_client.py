"""Calls a tool in a live run. It imports little, so that `arc-schema tool` starts at once.

Players read these errors, and a run's folder may be named after its game, so they leave it out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arc_common.errors import NotLive
from arc_common.sockets.client import Json, ask, ask_async
from arc_common.tool_socket import SOCKET_NAME


def request(game: str, tool: str | None, arguments: Any = None, **more: Any) -> Json:
    """`more` holds other fields of the server's `ToolRequest`."""
    call = None if tool is None else {"tool": tool, "arguments": arguments or {}}
    return {"game": game, "call": call, **more}


def call(run: Path, request: Json) -> Json:
    with _advising(run):
        return ask(run / SOCKET_NAME, request)


async def call_async(run: Path, request: Json) -> Json:
    with _advising(run):
        return await ask_async(run / SOCKET_NAME, request)


@contextmanager
def _advising(run: Path) -> Iterator[None]:
    try:
        yield
    except NotLive as error:
        if error.reached:
            advice = "the run stopped before it answered; `arc-schema resume` goes on with it"
        elif (run / "events.db").exists():
            advice = (
                "the run is over or stopped: `arc-schema score` tells how it ended, and "
                "`arc-schema resume` goes on with it"
            )
        else:
            advice = (
                "no run is live in that folder: start one with "
                "`arc-schema run -m external -o FOLDER`"
            )
        raise NotLive(advice, error.reached) from None
