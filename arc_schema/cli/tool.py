"""`arc-schema tool`: one tool call from the shell."""

import argparse
import base64
import json
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from arc_common.errors import BadInput
from arc_common.sockets.client import Json
from arc_common.terminal import printable
from arc_common.tool_socket import SOCKET_NAME
from arc_schema.control.tool_client import call, request

_USAGE = """# Calling a tool
  {command} TOOL '{{"argument": "value"}}'
  {command} TOOL - <<'END'                    the JSON comes from stdin
  {command} TOOL --stdin ARGUMENT <<'END'     stdin, as it is, becomes that argument
  {command}                                   this page, with the present frame"""
# These hold lists, so on stdin they are JSON.
_LIST_ARGUMENTS = ("edits", "actions", "expect", "crop", "tile")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="arc-schema tool",
        description="Call a tool in a live run that was started with -m external.",
    )
    parser.add_argument("run", metavar="RUN", type=Path, help="the run's folder")
    parser.add_argument(
        "game",
        metavar="GAME",
        nargs="?",
        default="",
        help="LABEL or ID[@attempt]; without it: the labels",
    )
    parser.add_argument("tool", metavar="TOOL", nargs="?", help="without it: prompt, tools, frame")
    parser.add_argument("json", metavar="JSON", nargs="?", help="the arguments; - reads stdin")
    parser.add_argument("--stdin", metavar="ARGUMENT", help="stdin becomes this argument's text")
    return parser


def tool() -> None:
    """Call a tool in a live run: tool RUN GAME [TOOL [JSON]]."""
    options = parser().parse_intermixed_args(sys.argv[2:])
    # The socket's own folder is private, reaches the run too, and is removed when the run ends.
    private = (options.run / SOCKET_NAME).resolve().parent
    try:
        asked = request(options.game, options.tool, _arguments(options), folder=str(options.run))
        answer = call(options.run, asked)
    except BadInput as error:
        parser().exit(2, f"error: {printable(str(error))}\n")
    if answer["system"] is not None:
        folder = private if answer["hide_folder"] else options.run
        print(printable(_instructions(answer, folder)), end="\n\n")
    print(printable(answer["text"]))
    if answer["image"]:
        image = private / f"frame-{time.time_ns()}.png"
        # This may have been the run's last call.
        with suppress(FileNotFoundError):
            image.write_bytes(base64.b64decode(answer["image"]))
            print(image if options.tool == "inspect" else f"The frame as an image: {image}")
    if answer["is_error"]:
        # Every refused call is bad input; code that fails is a failed check.
        sys.exit(2 if answer["refused"] else 1)


def _instructions(page: Json, folder: Path) -> str:
    usage = _USAGE.format(command=shlex.join(["arc-schema", "tool", str(folder), page["label"]]))
    return "\n\n".join([page["system"].strip(), usage, *map(_manual, page["tools"])])


def _arguments(options: argparse.Namespace) -> dict[str, Any]:
    try:
        text = sys.stdin.buffer.read() if options.json == "-" else options.json or "{}"
        arguments = json.loads(text, strict=False)
        if not isinstance(arguments, dict):
            raise ValueError("they must be an object, in { }")
        if options.stdin:
            given = sys.stdin.buffer.read().decode("utf-8-sig")
            is_text = options.stdin not in _LIST_ARGUMENTS
            arguments[options.stdin] = given if is_text else json.loads(given, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the arguments are not usable JSON: {error}") from None
    return arguments


def _manual(tool: dict[str, Any]) -> str:
    arguments = tool["input_schema"]["properties"].items()
    lines = [
        f"  {name}: {_shape(schema)}"
        + (f" = {json.dumps(schema['default'])}" if "default" in schema else "")
        + (f". {schema['description']}" if "description" in schema else "")
        for name, schema in arguments
    ]
    return "\n".join([f"## {tool['name']}", tool["description"], *lines])


def _shape(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    if "items" in schema:
        return f"[{_shape(schema['items'])}]"
    if "properties" in schema:
        fields = (
            f"{name}: {_shape(part)}"
            + (f" ({part['description']})" if "description" in part else "")
            for name, part in schema["properties"].items()
        )
        return "{" + ", ".join(fields) + "}"
    if "anyOf" in schema:
        return "|".join(map(_shape, schema["anyOf"]))
    return json.dumps(schema["const"]) if "const" in schema else str(schema.get("type", "any"))
