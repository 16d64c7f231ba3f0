"""The caller's side of a live run's socket. It imports little, so that `tool` starts at once.

Players read these errors, and a run's folder may be named after its game, so they leave it out.
"""

import json
import os
from pathlib import Path
from typing import Any

from arc_common.tool_socket import MAX_REQUEST_BYTES, SOCKET_NAME, TOO_LARGE

Answer = dict[str, Any]


class NoAnswer(Exception):
    """The call did not reach a live run, or the run could not make sense of it."""


class NotLive(NoAnswer):
    def __init__(self, run: Path) -> None:
        super().__init__(
            "the run is over or stopped: `arc-schema score` tells how it ended, and "
            "`arc-schema resume` goes on with it"
            if (run / "events.db").exists()
            else "no run is live in that folder: start one with "
            "`arc-schema run -m external -o FOLDER`"
        )


def address(run: Path) -> str:
    """A run's folder links to its socket, whose own path is short enough to connect to."""
    return os.path.realpath(run / SOCKET_NAME)


def request(game: str, tool: str | None, arguments: Any = None, **more: Any) -> bytes:
    """`more` holds other fields of the server's `ToolRequest`."""
    call = None if tool is None else {"tool": tool, "arguments": arguments or {}}
    text = json.dumps({"game": game, "call": call, **more}, ensure_ascii=False)
    if len(line := text.encode(errors="replace")) >= MAX_REQUEST_BYTES:
        raise NoAnswer(f"nothing was sent: {TOO_LARGE}")
    return line + b"\n"


def answer(line: bytes) -> Answer:
    if not line.endswith(b"\n"):
        raise NoAnswer("the run stopped before it answered; `arc-schema resume` goes on with it")
    parsed: Answer = json.loads(line)
    if "bad_input" in parsed:
        raise NoAnswer(parsed["bad_input"])
    return parsed
