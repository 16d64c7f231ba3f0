"""Reads a log onward from where the last read stopped."""

import sqlite3
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from events.log import DamagedLog, Log
from events.types import Record


class Pending(Exception):
    """A slow document has had its slice of work, and must be asked for again."""


class FollowedLog(Log):
    def tip(self) -> tuple[int, float]:
        """The newest event's position, and its time in seconds since 1970."""
        query = "SELECT position, time / 1e6 FROM events ORDER BY position DESC LIMIT 1"
        try:
            position, time = self._db.execute(query).fetchone() or (0, 0.0)
        except sqlite3.DatabaseError:
            # A damaged end. Reading finds the damage too, and says where.
            return 0, 0.0
        return position, time


def identity(run: Path) -> str:
    """Stays the same while a log grows, and changes when another takes its place."""
    with Log(run) as log, suppress(DamagedLog):
        began = next((record.time.isoformat() for record in log.read()), "")
        return f"{log.path.stat().st_ino} {began}"
    return str(log.path.stat().st_ino)


def shareable(damage: str, log: Log) -> str:
    """A page may be shared, so it names no folder of this machine."""
    return damage.replace(str(log.path), log.path.name)


@dataclass
class Follower:
    """Hands each record to `apply` once. At damage it stops, and keeps the reason."""

    log: FollowedLog
    apply: Callable[[Record], None]
    stream: str | None = None
    kinds: Collection[str] | None = None
    position: int = 0
    damage: str | None = None

    def catch_up(self, enough: Callable[[], bool] = lambda: False) -> bool:
        """Return whether it read all that there is, and did not stop once it had `enough`."""
        if self.damage:
            return True
        if enough():
            return False
        tip, _ = self.log.tip()
        try:
            for record in self.log.read(self.position, self.stream, self.kinds):
                if enough():
                    return False
                self.apply(record)
                self.position = record.position
        except DamagedLog as error:
            self.damage = shareable(str(error), self.log)
        # Past the records that the filter left out, so that they are not scanned again.
        self.position = max(self.position, tip)
        return True
