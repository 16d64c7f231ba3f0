"""Messages to and from a sandbox: JSON and raw bytes, so that nothing is ever unpickled."""

import json
import struct
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from io import BytesIO
from typing import IO, Any

import numpy as np

from events.actions import Action
from events.worlds import Symbol, World
from worldmodel.contract import DecodedStep, Packed

Message = dict[str, Any]
HEADER = struct.Struct("<QQ")
MAX_REPLY_BYTES = 4 * 2**20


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
        shown = Packed.of(step.shown) if isinstance(step.shown, np.ndarray) else step.shown
        pictures = [each and (len(each.cells), *each[1:]) for each in (shown, step.animation)]
        symbols = [astuple(symbol) for symbol in step.new_symbols]
        told = step.message, step.reward, step.out_of_time
        rows.append(
            [step.action, step.level, step.dead, step.won, step.legal, told, symbols, pictures]
        )
        blobs += [each.cells for each in (shown, step.animation) if each]
    return rows, b"".join(blobs)


def unpack_steps(rows: list[Any], blob: bytes) -> Iterator[DecodedStep]:
    cells = BytesIO(blob)
    for action, level, dead, won, legal, told, symbols, pictures in rows:
        shown, animation = (
            Packed(cells.read(each[0]), tuple(each[1]), *each[2:]) if each else None
            for each in pictures
        )
        message, reward, out_of_time = told
        yield DecodedStep(
            Action(*action),
            shown.unpack() if shown and shown.plain else shown,
            level,
            dead,
            won,
            tuple(legal),
            animation,
            message,
            reward,
            out_of_time,
            tuple(Symbol(*symbol) for symbol in symbols),
        )


def unpack_world(fields: Message) -> World:
    bounds = fields["metric_range"] and tuple(fields["metric_range"])
    symbols = [Symbol(**symbol) for symbol in fields["symbols"]]
    restored: Message = {"symbols": symbols, "metric_range": bounds}
    return World(**fields | restored)
