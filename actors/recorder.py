"""The Recorder actor, which is the only writer of a run's log, or of all logs of an experiment.

It sees the cost of every model call as it is stored, so it also keeps the limits on calls.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from actors import messages as m
from actors.actor import Actor, Message
from actors.per_run import ForRun
from arc_agent.call_limits import Budget, CallLimiter
from arc_common.errors import BadInput
from events.cookies import keep_cookies, read_cookies
from events.file_copies import COPIED_KINDS, update_copy
from events.group_commit import GroupCommit
from events.log import DamagedLog, Log, LogUnwritable, LogWriter, Row, StaleWriter
from events.types import Record
from events.writer_lock import writing


class Recorder(Actor):
    """`runs` are the folders that it writes. A budget may also cover runs that are over."""

    def __init__(self, runs: Sequence[Path], budgets: Sequence[Budget]) -> None:
        self._budgets, self._limiter = budgets, CallLimiter(budgets)
        self._logs = {run: _RunLog(run, partial(self._limiter.observe, run)) for run in runs}
        self._restoring: asyncio.Task[None] | None = None

    async def handle(self, message: Message[Any]) -> object:
        if not isinstance(message, ForRun):
            raise self.not_understood(message)
        # Nothing is written until the limiter has read what the logs hold already.
        self._restoring = self._restoring or asyncio.create_task(asyncio.to_thread(self._restore))
        await asyncio.shield(self._restoring)
        run, log = message.run, self._logs[message.run]
        match message.message:
            case m.Append(groups):
                return await log.append(groups)
            case m.ReadStream(stream):
                return await log.read(stream)
            case m.RequestCallPermit(stream, version, reservation):
                return await self._limiter.request(run, stream, version, reservation)
            case m.IsOutOfMoney():
                return self._limiter.out_of_money(run)
            case m.ReadCookies():
                return await asyncio.to_thread(read_cookies, run)
            case m.KeepCookies(cookies):
                await asyncio.to_thread(keep_cookies, run, cookies)
                return None
            case m.Close():
                await log.close()
                return None
        raise self.not_understood(message.message)

    def _restore(self) -> None:
        for run in {run for budget in self._budgets for run in budget.runs}:
            # A new run has no log yet. Of a damaged one, the intact part counts.
            with suppress(BadInput, DamagedLog), Log(run) as log:
                self._limiter.restore(run, log, live=run in self._logs)


class _RunLog:
    """One run's log, which is opened when it is first used. `observe` is given what is stored."""

    def __init__(self, folder: Path, observe: Callable[[list[Row]], None]) -> None:
        self._folder, self._observe = folder, observe
        self._log: LogWriter | None = None
        self._open_files = ExitStack()
        self._using_log = asyncio.Lock()
        self._appends = GroupCommit(self._write)

    async def append(self, groups: list[list[Row]]) -> list[list[int] | Exception]:
        results = [await result for result in [*map(self._appends.submit, groups)]]
        for result in results:
            if isinstance(result, Exception) and not isinstance(result, StaleWriter):
                raise result
        return results

    async def read(self, stream: str) -> list[Record]:
        async with self._using_log:
            return await asyncio.to_thread(lambda: list(self._opened().read(stream=stream)))

    async def close(self) -> None:
        await self._appends.drain()
        # Closing moves the WAL into the log, which leaves a finished run as one file.
        async with self._using_log:
            await asyncio.to_thread(self._open_files.close)

    def _opened(self) -> LogWriter:
        if not self._log:
            try:
                self._open_files.enter_context(writing(self._folder))
            except OSError as error:
                raise LogUnwritable(f"{self._folder} cannot be written: {error.strerror}") from None
            self._log = self._open_files.enter_context(LogWriter(self._folder))
        return self._log

    async def _write(self, groups: list[list[Row]]) -> list[list[int] | StaleWriter]:
        async with self._using_log:
            results, stored = await asyncio.to_thread(self._store, groups)
        self._observe(stored)
        return results

    def _store(self, groups: list[list[Row]]) -> tuple[list[list[int] | StaleWriter], list[Row]]:
        results = self._opened().append_groups(groups)
        accepted = zip(groups, results, strict=True)
        stored = [row for rows, result in accepted if isinstance(result, list) for row in rows]
        for row in stored:
            if row.kind in COPIED_KINDS:
                update_copy(self._folder, row.record())
        return results, stored
