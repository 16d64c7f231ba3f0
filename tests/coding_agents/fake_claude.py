"""Stands in for `claude`, in the formats that were seen from the real one. It is a test double.

Its first argument is a JSON file with the steps of each launch. It notes each launch beside that.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

from arc_schema.control.tool_client import call, request

USAGE = {"input_tokens": 100, "cache_read_input_tokens": 1000, "output_tokens": 1}


def emit(kind, **fields):
    print(json.dumps({"type": kind, **fields}), flush=True)


def reply(block):
    message = {"id": f"msg_{time.time_ns()}", "model": "scripted", "content": [], "usage": USAGE}
    emit("stream_event", event={"type": "message_start", "message": message})
    emit("assistant", message=message | {"content": [block]})
    emit("stream_event", event={"type": "message_delta", "usage": {"output_tokens": 40}})
    emit("stream_event", event={"type": "message_stop"})


def fail(error, text):
    emit("assistant", error=error, message={"content": [{"type": "text", "text": text}]})
    emit("result", is_error=True)
    sys.exit(1)


def main(script, *arguments):
    if arguments == ("--version",):
        print("1.2.3 (a test double)")
        return
    notes = Path(script).with_name("launches.jsonl")
    number = len(notes.read_text().splitlines()) if notes.exists() else 0
    launch = {"arguments": arguments, "pid": os.getpid(), "time": time.time()}
    with notes.open("a") as file:
        print(
            json.dumps(launch | {"env": dict(os.environ), "files": [*map(str, Path().iterdir())]}),
            file=file,
        )
    launches = json.loads(Path(script).read_text())
    steps = launches[min(number, len(launches) - 1)]
    if steps == "bad flag":
        sys.exit("error: unknown option")
    server = json.loads(arguments[arguments.index("--mcp-config") + 1])["mcpServers"]["arc"]
    folder = Path(server["args"][-2])
    tools = [] if steps == "no tools" else ["mcp__arc__inspect"]
    emit("system", subtype="init", session_id=f"session-{number}", tools=tools)
    for step in steps if tools else ["hang"]:
        match step:
            case "hang":
                time.sleep(100)
            case "crash":
                os.kill(os.getpid(), 9)
            case "terminated":
                signal.pthread_sigmask(signal.SIG_SETMASK, ())
                os.kill(os.getpid(), signal.SIGTERM)
            case "briefing":
                call(folder, request("game", None))
            case ["usage limit", seconds]:
                limit = {"status": "rejected", "resetsAt": time.time() + seconds}
                emit("rate_limit_event", rate_limit_info=limit)
                fail("rate_limit", "You've hit your 5-hour limit")
            case ["error", error, text]:
                fail(error, text)
            case [tool, given]:
                reply({"type": "tool_use", "id": "t", "name": f"mcp__arc__{tool}", "input": given})
                call(folder, request("game", tool, given))
            case text:
                reply({"type": "text", "text": text})
    emit("result", is_error=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
