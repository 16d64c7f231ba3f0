"""Pickled values on a stream, each after its length."""

import asyncio
import pickle
from typing import Any


def write(writer: asyncio.StreamWriter, value: object) -> None:
    data = pickle.dumps(value)
    writer.write(len(data).to_bytes(8) + data)


async def read(reader: asyncio.StreamReader) -> Any:
    size = int.from_bytes(await reader.readexactly(8))
    return pickle.loads(await reader.readexactly(size))
