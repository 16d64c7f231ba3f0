"""Pickled values on a stream, each after its length."""

import asyncio
import pickle
from typing import Any

_SIZE_BYTES = 8


def pack(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(_SIZE_BYTES) + data


async def read(reader: asyncio.StreamReader) -> Any:
    size = int.from_bytes(await reader.readexactly(_SIZE_BYTES))
    return pickle.loads(await reader.readexactly(size))
