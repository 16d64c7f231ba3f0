"""The limits that span a run: its cost, and the number of model calls in flight."""

import asyncio

from configs.schema import Limits
from events.folds.spending import SPENDING_KINDS, Spending
from events.log import Log, Row
from events.types import Record


class CallLimiter:
    """Follows the log, so it can be rebuilt from it and a permit cannot be lost with its holder.

    A stream holds a permit from the grant until its next event other than `model_call_started`.
    That event carries the call's cost, so the next grant always knows what has been spent.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._spending: dict[str, Spending] = {}
        self._versions: dict[str, int] = {}
        self._holders: set[str] = set()
        self._waiting: dict[str, asyncio.Future[bool]] = {}

    @property
    def out_of_money(self) -> bool:
        cost = sum(spending.cost for spending in self._spending.values())
        return self._limits.max_cost is not None and cost >= self._limits.max_cost

    def restore(self, log: Log) -> None:
        for record in log.read(kinds=SPENDING_KINDS):
            self._charge(record)
        for stream, (version, kind) in log.latest_events().items():
            self._versions[stream] = version
            if kind == "model_call_started":
                self._holders.add(stream)

    def observe(self, rows: list[Row]) -> None:
        """Take in rows that have been stored. Rows that were seen before are passed over."""
        for row in rows:
            if row.version <= self._versions.get(row.stream, 0):
                continue
            self._versions[row.stream] = row.version
            if row.kind in SPENDING_KINDS:
                self._charge(row.record())
            if row.kind == "model_call_started":
                self._holders.add(row.stream)
            else:
                self._forget(row.stream)
        self._grant()

    async def request(self, stream: str, version: int) -> bool:
        """Wait for a permit, in order of arrival. False means that the money has run out."""
        if version < self._versions.get(stream, 0):
            # The stream has moved on, so nobody waits for this answer.
            return False
        self._forget(stream)
        granted = self._waiting[stream] = asyncio.Future[bool]()
        self._grant()
        return await granted

    def _charge(self, record: Record) -> None:
        self._spending.setdefault(record.stream, Spending(record.stream)).apply(record)

    def _forget(self, stream: str) -> None:
        self._holders.discard(stream)
        if (granted := self._waiting.pop(stream, None)) and not granted.done():
            granted.set_result(False)

    def _grant(self) -> None:
        while self._waiting and len(self._holders) < self._limits.max_concurrent_calls:
            stream = next(iter(self._waiting))
            if (granted := self._waiting.pop(stream)).done():
                continue
            granted.set_result(allowed := not self.out_of_money)
            if allowed:
                self._holders.add(stream)
