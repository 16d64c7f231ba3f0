"""The log: one SQLite file of hash-chained rows that can only be added to."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from arc_common.errors import BadInput, Fault, explain
from events.migrations import cookies_in, read_event
from events.types import Record

LOG_NAME = "events.db"
FORMAT_VERSION = 3
_APPLICATION_ID = int.from_bytes(b"ARCS")
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_COLUMNS = "position, stream, version, time, cause, kind, body"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    version INTEGER NOT NULL,
    time INTEGER NOT NULL, -- microseconds since 1970, UTC
    cause INTEGER,
    kind TEXT NOT NULL,
    body TEXT NOT NULL,
    hash BLOB NOT NULL,
    UNIQUE (stream, version)
);
CREATE TRIGGER no_update BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'events cannot be changed'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'events cannot be deleted'); END;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class DamagedLog(Fault):
    """Raised at the first row that cannot be trusted; the rows before it were intact."""


class StaleWriter(Fault):
    """An append was refused, because another writer has added to its stream."""


class LogUnwritable(Fault):
    """Nothing more can be recorded, so nothing more may be done."""


class Row(NamedTuple):
    """A record in the form that is stored. `time` is in microseconds, and `body` is JSON."""

    stream: str
    version: int
    time: int
    cause: int | None
    kind: str
    body: str

    @classmethod
    def of(cls, record: Record) -> Self:
        event, time = record.event, (record.time - _EPOCH) // _MICROSECOND
        absent = {name for name, value in vars(event).items() if value is None}
        body = event.model_dump_json(exclude=absent)
        return cls(record.stream, record.version, time, record.cause, event.kind, body)

    def record(self, position: int = 0) -> Record:
        time, event = _EPOCH + self.time * _MICROSECOND, read_event(self.body)
        return Record(self.stream, self.version, time, self.cause, event, position)


def _link(previous: bytes, row: Sequence[Any]) -> bytes:
    return hashlib.sha256(previous + "\x1f".join(map(str, row)).encode()).digest()


class Log:
    """A read-only view of a run's log. It may be followed while the run writes."""

    _mode = "ro"

    def __init__(self, run: Path) -> None:
        self.path = run if run.name == LOG_NAME else run / LOG_NAME
        if self._mode == "ro" and not self.path.is_file():
            raise BadInput(f"{run}: not a run: it has no {LOG_NAME}")
        try:
            self._db = self._connect(f"mode={self._mode}")
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise
        except sqlite3.Error as error:
            raise DamagedLog(f"{self.path} cannot be opened: {error}") from None

    def _connect(self, options: str) -> sqlite3.Connection:
        address = f"{self.path.resolve().as_uri()}?{options}"
        return sqlite3.connect(
            address, uri=True, isolation_level=None, check_same_thread=False, timeout=30
        )

    def _prepare(self) -> None:
        # Without this SQLite refuses all of a file that is shorter than its header says.
        self._db.execute("PRAGMA writable_schema = ON")
        try:
            self._check_format()
        except sqlite3.OperationalError:
            if self.path.with_name(f"{LOG_NAME}-wal").exists():
                raise
            # A finished run in a read-only folder, where SQLite cannot make its WAL index.
            self._db.close()
            self._db = self._connect("immutable=1")
            self._check_format()

    def _check_format(self) -> None:
        if self._pragma("application_id") != _APPLICATION_ID:
            raise BadInput(f"{self.path}: not an arc-schema log")
        if (found := self._pragma("user_version")) > FORMAT_VERSION:
            raise BadInput(
                f"{self.path} has format {found}, and this arc-schema reads up to "
                f"{FORMAT_VERSION}: upgrade it"
            )

    def _pragma(self, name: str) -> int:
        return int(self._db.execute(f"PRAGMA {name}").fetchone()[0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def read(
        self, after: int = 0, stream: str | None = None, kinds: Collection[str] | None = None
    ) -> Iterator[Record]:
        """Yield the records after a position, in order."""
        conditions, values = ["position > ?"], list[Any]([after])
        if stream is not None:
            conditions.append("stream = ?")
            values.append(stream)
        if kinds is not None:
            conditions.append(f"kind IN ({','.join('?' * len(kinds))})")
            values.extend(kinds)
        for row in self._rows(_COLUMNS, " AND ".join(conditions), values, after):
            position = row[0]
            try:
                yield Row(*row[1:]).record(position)
            except (ValidationError, TypeError, OverflowError) as error:
                detail = explain(error) if isinstance(error, ValidationError) else "no valid time"
                # In a file that was cut short, the last row may have lost even its position.
                number = position or after + 1
                raise DamagedLog(f"{self.path}: event {number} is damaged: {detail}") from None
            after = position

    def latest_events(self, passing_over: str = "") -> dict[str, tuple[int, str]]:
        """The version and the kind of each stream's last event, in the order the streams began."""
        query = """SELECT stream, version, kind FROM events JOIN (
            SELECT min(position) AS first, max(position) AS position FROM events
            WHERE kind != ? GROUP BY stream
        ) USING (position) ORDER BY first"""
        rows = self._db.execute(query, [passing_over])
        return {stream: (version, kind) for stream, version, kind in rows}

    def cookies_of_old_format(self) -> dict[str, str]:
        rows = list(self._rows("position, body", "kind = 'cookies_changed'", [], 0))
        return cookies_in(rows[-1][1]) if rows else {}

    def verify(self) -> int:
        """Check the hash chain, and return the number of events."""
        previous, count = b"", 0
        for *row, stored in self._rows(f"{_COLUMNS}, hash", "1", [], 0):
            count += 1
            previous = _link(previous, row)
            if row[0] != count or previous != stored:
                raise DamagedLog(f"{self.path}: event {count} was changed or removed")
        return count

    def _rows(self, columns: str, where: str, values: list[Any], last: int) -> Iterator[Any]:
        query = f"SELECT {columns} FROM events WHERE {where} ORDER BY position"
        try:
            for row in self._db.execute(query, values):
                last = row[0]
                yield row
        except sqlite3.DatabaseError as error:
            raise DamagedLog(f"{self.path} is damaged after event {last}: {error}") from None


class LogWriter(Log):
    """The writing connection. It creates the log, and an append is on disk when it returns."""

    _mode = "rwc"

    def _prepare(self) -> None:
        if not self._pragma("page_count"):
            # SQLite gives the files beside the log the same mode.
            self.path.chmod(0o600)
            self._db.executescript(_SCHEMA)
        self._check_format()
        if self._pragma("user_version") < FORMAT_VERSION:
            # An older release must say that it is too old, and not that the log is damaged.
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")

    def close(self) -> None:
        # Readers of a log that is not in WAL mode make no files. One that is reading now keeps it.
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA busy_timeout = 0")
            self._db.execute("PRAGMA journal_mode = DELETE")
        super().close()

    def append(self, records: Sequence[Record]) -> list[int]:
        """Store all of the records or none. Appending them again returns the same positions."""
        (result,) = self.append_groups([[Row.of(record) for record in records]])
        if isinstance(result, StaleWriter):
            raise result
        return result

    def append_groups(self, groups: Sequence[Sequence[Row]]) -> list[list[int] | StaleWriter]:
        """Make several appends in one transaction. A stale one is refused, and the rest stand."""
        results: list[list[int] | StaleWriter] = []
        with self._transaction():
            for group in groups:
                self._db.execute("SAVEPOINT one_append")
                try:
                    results.append([self._insert(row) for row in group])
                except StaleWriter as refusal:
                    self._db.execute("ROLLBACK TO one_append")
                    results.append(refusal)
                self._db.execute("RELEASE one_append")
        return results

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.Error as error:
            raise LogUnwritable(f"{self.path} cannot be written: {error}") from None

    def _insert(self, new: Row) -> int:
        stream, version, time, _, _, body = new
        query = self._db.execute
        latest = query("SELECT max(version) FROM events WHERE stream = ?", [stream]).fetchone()[0]
        if version != (latest or 0) + 1:
            same = query(
                "SELECT position FROM events WHERE stream=? AND version=? AND time=? AND body=?",
                [stream, version, time, body],
            ).fetchone()
            if same is None:
                raise StaleWriter(f"{stream} is at version {latest}, so {version} is refused")
            return int(same[0])
        tip = query("SELECT position, hash FROM events ORDER BY position DESC LIMIT 1").fetchone()
        position, previous = tip or (0, b"")
        row = (position + 1, *new)
        query("INSERT INTO events VALUES (?,?,?,?,?,?,?,?)", [*row, _link(previous, row)])
        return int(position + 1)
