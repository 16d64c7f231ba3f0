"""Streams the objects of a JSON Lines file."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import orjson
import structlog

from arc_common.errors import BadInput
from arc_common.files import MAX_CHARACTERS, open_text

Line = tuple[int, dict[str, Any]]


def read_lines(path: Path) -> Iterator[Line]:
    """A last line that was cut off, as when a recorder is killed, is left out with a warning."""
    intact = 0
    with open_text(path) as file:
        for number in count(1):
            try:
                line = file.readline(MAX_CHARACTERS + 1)
            except EOFError:
                raise BadInput(f"{path}, line {number}: the gzipped file is cut off") from None
            if not line:
                return
            if len(line) > MAX_CHARACTERS:
                raise BadInput(f"{path}, line {number}: longer than 64 MB")
            if line.isspace():
                continue
            if not intact and line.lstrip().startswith("["):
                raise BadInput(
                    f"{path}, line {number}: not a JSON object but a list; put one object on a line"
                )
            try:
                row = orjson.loads(line)
            except orjson.JSONDecodeError as error:
                if intact and not line.endswith("\n"):
                    structlog.get_logger().warning(f"{path}, line {number}: cut off, so left out")
                    return
                raise BadInput(f"{path}, line {number}: not JSON: {error.msg}") from None
            if not isinstance(row, dict):
                raise BadInput(f"{path}, line {number}: not a JSON object")
            intact += 1
            yield number, row
