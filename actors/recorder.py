"""The Recorder actor, which is the log's only writer.

It sees the cost of every model call as it is stored, so it also keeps the run's limits on calls.
"""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from actors import messages as m
from actors.actor import Actor, Message
from arc_agent.call_limits import CallLimiter
from configs.schema import Limits
from events.file_copies import COPIED_KINDS, update_copy
from events.group_commit import GroupCommit
from events.log import LogUnwritable, LogWriter, Row, StaleWriter
from events.writer_lock import writing


class Recorder(Actor):
    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder, self._limiter = folder, CallLimiter(limits)
        self._log: LogWriter | None = None
        self._open_files = ExitStack()
        self._using_log = asyncio.Lock()
        self._appends = GroupCommit(self._write)

    async def handle(self, message: Message[Any]) -> object:
        match message:
            case m.Append(groups):
                results = [await result for result in [*map(self._appends.submit, groups)]]
                for result in results:
                    if isinstance(result, Exception) and not isinstance(result, StaleWriter):
                        raise result
                return results
            case m.ReadStream(stream):
                log = await self._opened()
                async with self._using_log:
                    return await asyncio.to_thread(list, log.read(stream=stream))
            case m.RequestCallPermit(stream, version):
                await self._opened()
                return await self._limiter.request(stream, version)
            case m.IsOutOfMoney():
                await self._opened()
                return self._limiter.out_of_money
            case m.Close():
                await self._appends.drain()
                # Closing moves the WAL into the log, which leaves a finished run as one file.
                async with self._using_log:
                    await asyncio.to_thread(self._open_files.close)
            case _:
                raise self.not_understood(message)
        return None

    async def _opened(self) -> LogWriter:
        if not self._log:
            async with self._using_log:
                self._log = self._log or await asyncio.to_thread(self._open)
        return self._log

    def _open(self) -> LogWriter:
        try:
            self._open_files.enter_context(writing(self._folder))
        except OSError as error:
            raise LogUnwritable(f"{self._folder} cannot be written: {error.strerror}") from None
        log = self._open_files.enter_context(LogWriter(self._folder))
        self._limiter.restore(log)
        return log

    async def _write(self, groups: list[list[Row]]) -> list[list[int] | StaleWriter]:
        log = await self._opened()
        async with self._using_log:
            results, stored = await asyncio.to_thread(self._store, log, groups)
        self._limiter.observe(stored)
        return results

    def _store(
        self, log: LogWriter, groups: list[list[Row]]
    ) -> tuple[list[list[int] | StaleWriter], list[Row]]:
        results = log.append_groups(groups)
        accepted = zip(groups, results, strict=True)
        stored = [row for rows, result in accepted if isinstance(result, list) for row in rows]
        for row in stored:
            if row.kind in COPIED_KINDS:
                update_copy(self._folder, row.record())
        return results, stored
