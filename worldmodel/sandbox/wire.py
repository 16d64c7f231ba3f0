"""Messages to and from a sandbox: JSON and raw bytes, so that nothing is ever unpickled."""

import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from events.actions import Action
from worldmodel.contract import SIDE, DecodedStep

Message = dict[str, Any]
HEADER = struct.Struct("<QQ")
MAX_REPLY_BYTES = 4 * 2**20
_CELLS = SIDE * SIDE


def pack(message: Message, blob: bytes = b"") -> bytes:
    # What the agent prints may hold half a surrogate pair, which no log could store.
    text = json.dumps(message, ensure_ascii=False).encode(errors="replace")
    return HEADER.pack(len(text), len(blob)) + text + blob


def read(stream: IO[bytes]) -> tuple[Message, bytes]:
    header = stream.read(HEADER.size)
    if len(header) < HEADER.size:
        raise EOFError
    text_size, blob_size = HEADER.unpack(header)
    return json.loads(stream.read(text_size)), stream.read(blob_size)


def pack_steps(steps: Iterable[DecodedStep]) -> tuple[list[Any], bytes]:
    rows, blobs = [], []
    for step in steps:
        grid = b"" if step.grid is None else step.grid.tobytes()
        sizes = len(grid), len(step.packed_animation)
        rows.append([step.action, step.level, step.dead, step.won, step.legal, *sizes])
        blobs += [grid, step.packed_animation]
    return rows, b"".join(blobs)


def unpack_steps(rows: list[Any], blob: bytes) -> Iterator[DecodedStep]:
    at = 0
    for action, level, dead, won, legal, grid_size, animation_size in rows:
        grid = np.frombuffer(blob, np.int8, _CELLS, at).reshape(SIDE, SIDE) if grid_size else None
        at += grid_size + animation_size
        animation = blob[at - animation_size : at]
        yield DecodedStep(Action(*action), grid, level, dead, won, tuple(legal), animation)


def pack_animation(frames: Any) -> bytes:
    """Nothing for a single frame, which travels as the step's grid."""
    return zlib.compress(frames.tobytes(), 1) if len(frames) > 1 else b""
