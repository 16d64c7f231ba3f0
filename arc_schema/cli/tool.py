"""`arc-schema tool`: one tool call from the shell."""

import argparse
import base64
import json
import shlex
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any

from arc_schema.control import tool_client

_USAGE = """# Calling a tool
  {command} TOOL '{{"argument": "value"}}'
  {command} TOOL - <<'END'                    the JSON comes from stdin
  {command} TOOL --stdin ARGUMENT <<'END'     stdin, as it is, becomes that argument
  {command}                                   this page, with the present frame"""
# These hold lists, so on stdin they are JSON.
_LIST_ARGUMENTS = ("edits", "actions", "expect", "crop", "tile")


def tool() -> None:
    """Call a tool in a live run: tool RUN GAME [TOOL [JSON]]."""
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
    options = parser.parse_intermixed_args(sys.argv[2:])
    try:
        request = tool_client.request(
            options.game, options.tool, _arguments(options), folder=str(options.run)
        )
        answer = call(options.run, request)
    except tool_client.NoAnswer as error:
        parser.exit(2, f"error: {error}\n")
    if "system" in answer:
        usage, manuals = _usage(options.run, answer), map(_manual, answer["tools"])
        print(answer["system"].strip(), usage, *manuals, "", sep="\n\n", end="")
    print(answer["text"])
    if answer.get("image"):
        with tempfile.NamedTemporaryFile(prefix="frame-", suffix=".png", delete=False) as file:
            file.write(base64.b64decode(answer["image"]))
        print(file.name if options.tool == "inspect" else f"The frame as an image: {file.name}")
    if answer["is_error"]:
        # Every refused call is bad input; code that fails is a failed check.
        sys.exit(2 if answer["text"].startswith(f"{options.tool}: "[:62]) else 1)


def _usage(run: Path, page: tool_client.Answer) -> str:
    # The socket's own folder reaches the run too, for as long as this driver lives.
    folder = Path(tool_client.address(run)).parent if page["hide_folder"] else run
    return _USAGE.format(command=shlex.join(["arc-schema", "tool", str(folder), page["label"]]))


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
        raise tool_client.NoAnswer(f"the arguments are not usable JSON: {error}") from None
    return arguments


def call(run: Path, request: bytes) -> tool_client.Answer:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(tool_client.address(run))
        except OSError:
            raise tool_client.NotLive(run) from None
        try:
            connection.sendall(request)
            line = connection.makefile("rb").readline()
        except OSError:
            line = b""
    return tool_client.answer(line)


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
