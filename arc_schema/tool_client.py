"""The caller's side of a live run's socket. It imports little, so that `tool` starts at once."""

import json
import os
from pathlib import Path
from typing import Any

# Released clients look for this name in a run's folder.
SOCKET_NAME = "door.sock"
Answer = dict[str, Any]


class NoAnswer(Exception):
    """The call did not reach a live run, or the run could not make sense of it."""


def address(run: Path) -> str:
    """A run's folder links to its socket, whose own path is short enough to connect to."""
    return os.path.realpath(run / SOCKET_NAME)


def request(game: str, tool: str | None, arguments: Any = None) -> bytes:
    call = None if tool is None else {"tool": tool, "arguments": arguments or {}}
    return (
        json.dumps({"game": game, "call": call}, ensure_ascii=False).encode(errors="replace")
        + b"\n"
    )


def answer(line: bytes, run: Path) -> Answer:
    if not line.endswith(b"\n"):
        raise NoAnswer(f"{run}: the run stopped before it answered; `arc-schema resume` goes on")
    parsed: Answer = json.loads(line)
    if "bad_input" in parsed:
        raise NoAnswer(parsed["bad_input"])
    return parsed


def not_live(run: Path) -> NoAnswer:
    if (run / "events.db").exists():
        return NoAnswer(
            f"{run}: the run is over or stopped: `arc-schema score` tells how it ended, and "
            "`arc-schema resume` goes on with it"
        )
    return NoAnswer(
        f"{run}: no run is live here: start one with `arc-schema run -m external -o {run}`"
    )
