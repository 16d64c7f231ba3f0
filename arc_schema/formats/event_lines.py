"""Our events as JSON Lines: one record a line, in the log's order."""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
from pydantic import AwareDatetime, BaseModel, Field, PositiveInt, ValidationError
from zstandard import ZstdError

from arc_common.errors import BadInput, explain
from arc_common.json_lines import read_lines
from arc_schema.formats.unknown_kinds import warn_of_unknown_kinds
from events import types as e
from events.frames import decode_frames
from events.log import FORMAT_VERSION
from events.migrations import read_event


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
    line = {
        "format": FORMAT_VERSION,
        "stream": record.stream,
        "version": record.version,
        "time": record.time,
        "cause": record.cause,
        "event": orjson.Fragment(record.event.model_dump_json()),
    }
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


def read_event_lines(path: Path) -> Iterator[e.Record]:
    """Events of unknown kinds are left out, and the versions of the rest close up."""
    versions, unknown = Counter[str](), Counter[str]()
    # For each stream, the version that an event has in the file and the one that it gets here.
    kept: defaultdict[str, dict[int | None, int]] = defaultdict(dict)
    steps: dict[str, int] = {}
    for number, fields in read_lines(path):
        where = f"{path}, line {number}"
        line, event = _parse(fields, where)
        versions[line.stream] += 1
        if line.version != versions[line.stream]:
            raise BadInput(
                f"{where}: {line.stream!r} has version {line.version} where "
                f"{versions[line.stream]} is due, so lines are missing, repeated or out of order"
            )
        if event is None:
            unknown[str(line.event["kind"])] += 1
            continue
        renumbered = kept[line.stream]
        version = renumbered[line.version] = len(renumbered) + 1
        if version == 1 and line.stream != e.RUN_STREAM and not isinstance(event, e.EpisodeStarted):
            raise BadInput(f"{where}: {line.stream!r} does not begin with episode_started")
        if isinstance(event, e.Step):
            steps[line.stream] = step = steps.get(line.stream, -1) + 1
            if event.step != step:
                raise BadInput(f"{where}: step {event.step} stands where step {step} is due")
        if isinstance(event, e.FrameObserved) and not _decodes(event.frames):
            raise BadInput(f"{where}: its frames are damaged")
        yield e.Record(line.stream, version, line.time, renumbered.get(line.cause), event)
    warn_of_unknown_kinds(path, unknown)


def _parse(fields: dict[str, Any], where: str) -> tuple[_Line, e.Event | None]:
    """The event is None where its kind is unknown."""
    try:
        line = _Line.model_validate(fields)
        if line.format > FORMAT_VERSION:
            raise BadInput(f"{where}: format {line.format} needs a newer arc-schema")
        return line, read_event(orjson.dumps(line.event))
    except ValidationError as error:
        finding = error.errors()[0]
        if finding["type"] == "union_tag_invalid" and not finding["loc"]:
            return line, None
        raise BadInput(f"{where}: {explain(error)}") from None


def _decodes(frames: bytes) -> bool:
    try:
        return len(decode_frames(frames)) > 0
    except (ZstdError, ValueError, struct.error):
        return False
