"""Our events as JSON Lines: one record a line, in the log's order."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
from pydantic import AwareDatetime, BaseModel, Field, PositiveInt, ValidationError
from zstandard import ZstdError

from arc_common.errors import BadInput, explain
from arc_common.json_lines import read_lines
from events import types as e
from events.frames import decode_frames
from events.log import FORMAT_VERSION


class _Line(BaseModel):
    format: PositiveInt = FORMAT_VERSION
    stream: str
    version: PositiveInt
    time: AwareDatetime
    cause: int | None = Field(default=None, ge=0, lt=2**63)
    event: dict[str, Any]


def is_event_line(line: dict[str, Any]) -> bool:
    return "stream" in line and "event" in line


def event_line(record: e.Record) -> bytes:
    event = record.event
    if isinstance(event, e.CookiesChanged):
        # Emptied, not dropped, so that the versions of its stream stay unbroken.
        event = e.CookiesChanged(cookies={})
    line = {
        "format": FORMAT_VERSION,
        "stream": record.stream,
        "version": record.version,
        "time": record.time,
        "cause": record.cause,
        "event": orjson.Fragment(event.model_dump_json()),
    }
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


def read_event_lines(path: Path) -> Iterator[e.Record]:
    versions: dict[str, int] = {}
    steps: dict[str, int] = {}
    for number, fields in read_lines(path):
        where = f"{path}, line {number}"
        try:
            line = _Line.model_validate(fields)
            if line.format > FORMAT_VERSION:
                raise BadInput(f"{where}: format {line.format} needs a newer arc-schema")
            event = e.parse_event(orjson.dumps(line.event))
        except ValidationError as error:
            raise BadInput(f"{where}: {explain(error)}") from None
        versions[line.stream] = due = versions.get(line.stream, 0) + 1
        if line.version != due:
            raise BadInput(
                f"{where}: {line.stream!r} has version {line.version} where {due} is due, "
                "so lines are missing, repeated or out of order"
            )
        if due == 1 and line.stream != e.RUN_STREAM and not isinstance(event, e.EpisodeStarted):
            raise BadInput(f"{where}: {line.stream!r} does not begin with episode_started")
        if isinstance(event, e.Step):
            steps[line.stream] = step = steps.get(line.stream, -1) + 1
            if event.step != step:
                raise BadInput(f"{where}: step {event.step} stands where step {step} is due")
        if isinstance(event, e.FrameObserved) and not _decodes(event.frames):
            raise BadInput(f"{where}: its frames are damaged")
        yield e.Record(line.stream, line.version, line.time, line.cause, event)


def _decodes(frames: bytes) -> bool:
    try:
        return len(decode_frames(frames)) > 0
    except (ZstdError, ValueError):
        return False
