"""The limits that span runs: their cost, the model calls in flight, and the deadline."""

import asyncio
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from arc_agent.deadline import CallShares
from arc_agent.permits import Reservation, Shortfall
from configs.schema import Limits
from events.folds.spending import SPENDING_KINDS, Spending
from events.log import Log, Row
from events.types import Record

# The user can add this event to a stream at any moment, so it says nothing of the stream's call.
_ASIDE = "swap_requested"
# After one of these, a call that has stated no cost is known to have been free.
_OUTCOMES = ("model_replied", "tool_called", "actions_committed")
# The answer to a request whose stream has moved on, so that nobody waits for it.
_UNHEARD = Shortfall("max_cost")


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


class _Request(NamedTuple):
    reservation: Reservation
    answer: asyncio.Future[Shortfall | None]


class CallLimiter:
    """Follows the logs, so it can be rebuilt from them and a permit is not lost with its holder.

    A stream holds a permit from the grant until its next event other than `model_call_started`.
    That event carries the call's cost. Until then the call counts at its greatest price, so the
    calls in flight cannot pass a limit together.
    """

    def __init__(self, budgets: Sequence[Budget]) -> None:
        self._budgets = budgets
        self._spending: dict[_Caller, Spending] = {}
        self._versions: dict[_Caller, int] = {}
        self._holders: dict[_Caller, float | None] = {}
        self._waiting: dict[_Caller, _Request] = {}
        self._shares = CallShares[_Caller]()
        self._exhausted: set[Budget] = set()
        # A plug-in or a coding agent cannot state a price, so its dearest call so far stands in.
        self._dearest_calls: dict[_Caller, float] = {}
        self._unstated: set[_Caller] = set()

    def out_of_money(self, run: Path) -> bool:
        return any(
            budget in self._exhausted or self._left(budget) <= 0
            for budget in self._budgets
            if run in budget.runs
        )

    def restore(self, run: Path, log: Log, live: bool) -> None:
        """Take in what a run has spent. Only a `live` run can have calls in flight."""
        for record in log.read(kinds=SPENDING_KINDS):
            self._charge(run, record)
        for stream, (version, kind) in log.latest_events(_ASIDE).items() if live else ():
            self._versions[_Caller(run, stream)] = version
            if kind == "model_call_started":
                *_, record = log.read(stream=stream, kinds=[kind])
                self._hold(_Caller(run, stream), record)

    def observe(self, run: Path, rows: list[Row]) -> None:
        """Take in rows that have been stored. Rows that were seen before are passed over."""
        for row in rows:
            caller = _Caller(run, row.stream)
            if row.kind == _ASIDE or row.version <= self._versions.get(caller, 0):
                continue
            self._versions[caller] = row.version
            if row.kind in SPENDING_KINDS:
                self._charge(run, row.record())
            if row.kind in _OUTCOMES and caller in self._holders:
                self._dearest_calls.setdefault(caller, 0)
            if row.kind == "model_call_started":
                self._hold(caller, row.record())
            else:
                self._forget(caller)
        self._grant()

    async def request(
        self, run: Path, stream: str, version: int, reservation: Reservation
    ) -> Shortfall | None:
        """Wait for a permit. None means that the call may start."""
        caller = _Caller(run, stream)
        if version < self._versions.get(caller, 0):
            return _UNHEARD
        self._forget(caller)
        if reservation.price is None:
            self._unstated.add(caller)
        self._shares.asked(caller, reservation.level, reservation.levels)
        request = self._waiting[caller] = _Request(reservation, asyncio.Future())
        self._grant()
        return await request.answer

    def _hold(self, caller: _Caller, record: Record) -> None:
        assert record.event.kind == "model_call_started"
        self._holders[caller] = record.event.reserved

    def _charge(self, run: Path, record: Record) -> None:
        caller = _Caller(run, record.stream)
        spending = self._spending.setdefault(caller, Spending(record.stream))
        before = spending.cost
        spending.apply(record)
        if (cost := spending.cost - before) > self._dearest_calls.get(caller, 0):
            self._dearest_calls[caller] = cost

    def _forget(self, caller: _Caller) -> None:
        self._holders.pop(caller, None)
        self._shares.ended(caller, time.time())
        if (request := self._waiting.pop(caller, None)) and not request.answer.done():
            request.answer.set_result(_UNHEARD)

    def _grant(self) -> None:
        full, now = set[Budget](), time.time()
        for caller in (line := sorted(self._waiting, key=self._place_in_line)):
            reservation, answer = self._waiting[caller]
            budgets = [budget for budget in self._budgets if caller.run in budget.runs]
            if self._is_too_late(caller, now, is_last=caller == line[-1]):
                self._answer(caller, Shortfall("deadline"))
            elif answer.done():
                del self._waiting[caller]
            elif full.isdisjoint(budgets):
                price = self._price(caller, reservation.price)
                limit = reservation.game_limit
                if shortfall := self._shortfall(caller, budgets, price or 0, limit):
                    self._answer(caller, shortfall)
                    continue
                full.update(budget for budget in budgets if self._is_full(budget, price))
                if full.isdisjoint(budgets):
                    self._holders[caller] = reservation.price
                    self._shares.began(caller, now)
                    self._answer(caller, None)

    def _answer(self, caller: _Caller, shortfall: Shortfall | None) -> None:
        if not (answer := self._waiting.pop(caller).answer).done():
            answer.set_result(shortfall)

    def _place_in_line(self, caller: _Caller) -> float:
        """Without a deadline, calls are granted in the order in which they were asked for."""
        return (
            -self._shares.promise(caller)
            if self._waiting[caller].reservation.ends_at
            else -math.inf
        )

    def _is_too_late(self, caller: _Caller, now: float, is_last: bool) -> bool:
        reservation = self._waiting[caller].reservation
        if reservation.ends_at is None:
            return False
        if not self._shares.fits(seconds := reservation.ends_at - now):
            return True
        if not (is_last and reservation.can_yield):
            return False
        slots = min(b.max_concurrent_calls for b in self._budgets if caller.run in b.runs)
        return self._shares.is_outrun(caller, self._waiting, slots, seconds)

    def _price(self, caller: _Caller, stated: float | None) -> float | None:
        if stated is not None:
            return stated
        alike = (other for other in self._unstated if other.run == caller.run)
        known = [self._dearest_calls[other] for other in alike if other in self._dearest_calls]
        return max(known, default=None)

    def _shortfall(
        self, caller: _Caller, budgets: list[Budget], price: float, game_limit: float | None
    ) -> Shortfall | None:
        for budget in budgets:
            if not _covers(left := self._left(budget), price):
                self._exhausted.add(budget)
                return Shortfall("max_cost", max(left, 0), price)
        game = caller.stream.rpartition("@")[0]
        left = (game_limit or math.inf) - sum(
            spent.cost
            for (run, stream), spent in self._spending.items()
            if run == caller.run and stream.rpartition("@")[0] == game
        )
        return None if _covers(left, price) else Shortfall("max_cost_per_game", max(left, 0), price)

    def _left(self, budget: Budget) -> float:
        costs = (spent.cost for (run, _), spent in self._spending.items() if run in budget.runs)
        return budget.max_cost - sum(costs) if budget.max_cost else math.inf

    def _is_full(self, budget: Budget, price: float | None) -> bool:
        """Also true while the calls in flight may need the money. An unknown price may be any."""
        held = [(other, held) for other, held in self._holders.items() if other.run in budget.runs]
        if len(held) >= budget.max_concurrent_calls:
            return True
        if not held or budget.max_cost is None:
            return False
        prices = [price, *(self._price(*holder) for holder in held)]
        return None in prices or not _covers(self._left(budget), sum(filter(None, prices)))


def _covers(left: float, price: float) -> bool:
    return left > 0 and (price <= left or math.isclose(price, left))
