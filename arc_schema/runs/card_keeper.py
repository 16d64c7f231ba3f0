"""Notices that a scorecard has been idle, before the ARC service closes it for that."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic

from events import types as e
from events.log import Log

_POLLS_PER_LIFETIME = 180
# With 15 minutes to live, a card is seen to after 10, 12, 14 and 15 of them.
_ALARMS = (10 / 15, 12 / 15, 14 / 15, 1)
_KINDS = ("card_opened", "frame_observed", "card_idle")


class CardKeeper:
    """Follows the log, and calls `on_idle` with the seconds since the card was last used."""

    def __init__(
        self, folder: Path, lifetime: float, on_idle: Callable[[float], Awaitable[None]]
    ) -> None:
        self._folder, self._lifetime, self._on_idle = folder, lifetime, on_idle
        self._position, self._last_used, self._alarms_given = 0, monotonic(), 0

    async def run(self) -> None:
        # A resumed run's card has been idle since before this process began.
        if used := await asyncio.to_thread(self._latest_use):
            self._last_used = monotonic() - (datetime.now(UTC) - used).total_seconds()
        while True:
            await self.check()
            await asyncio.sleep(self._lifetime / _POLLS_PER_LIFETIME)

    async def check(self) -> None:
        # The events' own times are not used here, as another node's clock may differ.
        if await asyncio.to_thread(self._latest_use):
            self._last_used, self._alarms_given = monotonic(), 0
        idle = monotonic() - self._last_used
        due = sum(idle >= share * self._lifetime for share in _ALARMS)
        if due > self._alarms_given:
            self._alarms_given = due
            await self._on_idle(idle)

    def _latest_use(self) -> datetime | None:
        """Return when the card was last used, if that is news."""
        latest = None
        with Log(self._folder) as log:
            for record in log.read(self._position, kinds=_KINDS):
                self._position = record.position
                if not isinstance(record.event, e.CardIdle) or record.event.kept_alive:
                    latest = record.time
        return latest
