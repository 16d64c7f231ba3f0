"""The limits that span runs: their cost, and the number of model calls in flight."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from configs.schema import Limits
from events.folds.spending import SPENDING_KINDS, Spending
from events.log import Log, Row
from events.types import Record


@dataclass(frozen=True)
class Budget:
    """Limits that hold for some runs together. A run is named by its folder."""

    runs: frozenset[Path]
    max_cost: float | None
    max_concurrent_calls: int

    @classmethod
    def of(cls, runs: Iterable[Path], limits: Limits) -> Self:
        return cls(frozenset(runs), limits.max_cost, limits.max_concurrent_calls)


class _Caller(NamedTuple):
    run: Path
    stream: str


class CallLimiter:
    """Follows the logs, so it can be rebuilt from them and a permit is not lost with its holder.

    A stream holds a permit from the grant until its next event other than `model_call_started`.
    That event carries the call's cost, so the next grant always knows what has been spent.
    """

    def __init__(self, budgets: Sequence[Budget]) -> None:
        self._budgets = budgets
        self._spending: dict[_Caller, Spending] = {}
        self._versions: dict[_Caller, int] = {}
        self._holders: set[_Caller] = set()
        self._dearest_calls: dict[_Caller, float] = {}
        self._waiting: dict[_Caller, asyncio.Future[bool]] = {}

    def out_of_money(self, run: Path) -> bool:
        return any(
            self._cost(budget) >= budget.max_cost
            for budget in self._budgets
            if budget.max_cost is not None and run in budget.runs
        )

    def restore(self, run: Path, log: Log, live: bool) -> None:
        """Take in what a run has spent. Only a `live` run can have calls in flight."""
        for record in log.read(kinds=SPENDING_KINDS):
            self._charge(run, record)
        for stream, (version, kind) in log.latest_events().items() if live else ():
            self._versions[_Caller(run, stream)] = version
            if kind == "model_call_started":
                self._holders.add(_Caller(run, stream))

    def observe(self, run: Path, rows: list[Row]) -> None:
        """Take in rows that have been stored. Rows that were seen before are passed over."""
        for row in rows:
            caller = _Caller(run, row.stream)
            if row.version <= self._versions.get(caller, 0):
                continue
            self._versions[caller] = row.version
            if row.kind in SPENDING_KINDS:
                self._charge(run, row.record())
            if row.kind == "model_call_started":
                self._holders.add(caller)
            else:
                self._forget(caller)
        self._grant()

    async def request(self, run: Path, stream: str, version: int) -> bool:
        """Wait for a permit, in order of arrival. False means that the money has run out."""
        caller = _Caller(run, stream)
        if version < self._versions.get(caller, 0):
            # The stream has moved on, so nobody waits for this answer.
            return False
        self._forget(caller)
        granted = self._waiting[caller] = asyncio.Future[bool]()
        self._grant()
        return await granted

    def _cost(self, budget: Budget) -> float:
        return sum(
            spent.cost for caller, spent in self._spending.items() if caller.run in budget.runs
        )

    def _charge(self, run: Path, record: Record) -> None:
        caller = _Caller(run, record.stream)
        spending = self._spending.setdefault(caller, Spending(record.stream))
        before = spending.cost
        spending.apply(record)
        self._dearest_calls[caller] = max(
            self._dearest_calls.get(caller, 0), spending.cost - before
        )

    def _forget(self, caller: _Caller) -> None:
        self._holders.discard(caller)
        if (granted := self._waiting.pop(caller, None)) and not granted.done():
            granted.set_result(False)

    def _runs_without_room(self) -> set[Path]:
        return {run for budget in self._budgets if self._is_full(budget) for run in budget.runs}

    def _is_full(self, budget: Budget) -> bool:
        """Also true while the calls in flight may use up the money, until their cost is known."""
        calls = sum(held.run in budget.runs for held in self._holders)
        if calls >= budget.max_concurrent_calls:
            return True
        if budget.max_cost is None:
            return False
        costs = (cost for caller, cost in self._dearest_calls.items() if caller.run in budget.runs)
        return 0 < budget.max_cost - self._cost(budget) <= calls * max(costs, default=0)

    def _grant(self) -> None:
        if not self._waiting:
            return
        full = self._runs_without_room()
        for caller in list(self._waiting):
            if caller.run in full or (granted := self._waiting.pop(caller)).done():
                continue
            granted.set_result(allowed := not self.out_of_money(caller.run))
            if allowed:
                self._holders.add(caller)
                full = self._runs_without_room()
