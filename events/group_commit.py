"""Appends that arrive while one write is under way are stored together in the next write."""

import asyncio
from collections.abc import Awaitable, Callable

from events.log import Row, StaleWriter

# Stores groups of rows, and returns for each group its positions or the reason it was refused.
Write = Callable[[list[list[Row]]], Awaitable[list[list[int] | StaleWriter]]]


class GroupCommit:
    def __init__(self, write: Write) -> None:
        self._write = write
        self._waiting: list[tuple[list[Row], asyncio.Future[list[int] | Exception]]] = []
        self._writer: asyncio.Task[None] | None = None

    def submit(self, rows: list[Row]) -> asyncio.Future[list[int] | Exception]:
        """The rows are written even if the returned future is cancelled."""
        self._waiting.append((rows, result := asyncio.get_running_loop().create_future()))
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())
        return result

    async def append(self, rows: list[Row]) -> list[int]:
        """Return the rows' positions, once they are durable."""
        if isinstance(result := await self.submit(rows), Exception):
            raise result
        return result

    async def drain(self) -> None:
        if self._writer:
            await self._writer

    async def _write_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            results: list[list[int] | Exception]
            try:
                results = [*await self._write([rows for rows, _ in batch])]
            except Exception as error:
                results = [error] * len(batch)
            for (_, future), result in zip(batch, results, strict=True):
                if not future.cancelled():
                    future.set_result(result)
