"""The writer of one stream. Its events take effect at once, and are durable after `flush`."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Protocol

from arc_common.errors import Fault
from events import types as e
from events.log import Row

# Stores all of the rows or none, and returns once they are on disk.
Append = Callable[[list[Row]], Awaitable[object]]

# Other events are caused by the event before them, or by the first that was added with them.
_CAUSED_BY_LATEST = {
    "action_requested": "actions_committed",
    "frame_observed": "action_requested",
    "frame_lost": "action_requested",
    "action_refused": "action_requested",
}


class Unrecordable(Fault):
    """An event holds a value that the log could not store, or could not read back."""


class State(Protocol):
    def apply(self, record: e.Record) -> None: ...


class Journal[Folded: State]:
    """Flush before doing anything that cannot be taken back.

    A crash loses the events that were not flushed, and the work that made them is done again.
    The journal keeps only those events. The earlier ones live on in `state` and in the log.
    """

    def __init__(
        self, stream: str, state: Folded, append: Append, stored: Iterable[e.Record] = ()
    ) -> None:
        self.stream, self.state, self.version = stream, state, 0
        self._append = append
        self._unflushed: list[Row] = []
        self._flushing = asyncio.Lock()
        self._latest: dict[str, int] = {}
        self._unanswered: deque[int] = deque()
        self._followers: list[list[e.Record]] = []
        for record in stored:
            self._apply(record)

    def add(self, *events: e.Event) -> None:
        """Add all of the events or, if one is unrecordable, none of them."""
        first, now = self.version + 1, datetime.now(UTC)
        records = []
        for version, event in enumerate(events, first):
            cause = self._cause(event) or (first if version > first else version - 1 or None)
            records.append(e.Record(self.stream, version, now, cause, event))
        self.extend(records)

    def extend(self, records: Iterable[e.Record]) -> None:
        """Add records that have their versions already, as those that a fork inherits do."""
        for row, record in [_encoded(record) for record in records]:
            self._unflushed.append(row)
            self._apply(record)

    def follow(self) -> list[e.Record]:
        """Return a list that gets each new record. The caller empties it as it reads."""
        self._followers.append([])
        return self._followers[-1]

    async def record(self, *events: e.Event) -> None:
        self.add(*events)
        await self.flush()

    async def flush(self) -> None:
        async with self._flushing:
            if rows := self._unflushed.copy():
                await self._append(rows)
                del self._unflushed[: len(rows)]

    def _apply(self, record: e.Record) -> None:
        kind = record.event.kind
        self.version = self._latest[kind] = record.version
        if kind == "tool_called":
            self._unanswered.append(record.version)
        elif kind == "tool_answered" and self._unanswered:
            self._unanswered.popleft()
        elif kind == "episode_forked":
            self._unanswered.clear()
        self.state.apply(record)
        for follower in self._followers:
            follower.append(record)

    def _cause(self, event: e.Event) -> int | None:
        if event.kind == "tool_answered" and self._unanswered:
            return self._unanswered[0]
        return self._latest.get(_CAUSED_BY_LATEST.get(event.kind, ""))


def _encoded(record: e.Record) -> tuple[Row, e.Record]:
    """The record is read back from its row, so that what takes effect is what the log holds."""
    event = record.event
    try:
        try:
            row = Row.of(record)
        except ValueError:
            repaired = type(event).model_validate(well_formed(event.model_dump()))
            row = Row.of(replace(record, event=repaired))
        return row, row.record()
    except (ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())[:200]
        raise Unrecordable(f"a {event.kind} event cannot be stored in the log: {cause}") from None


def well_formed(value: Any) -> Any:
    """A reply that is cut in the middle of an emoji holds a lone surrogate, which UTF-8 lacks."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {well_formed(name): well_formed(item) for name, item in value.items()}
    return [*map(well_formed, value)] if isinstance(value, list | tuple) else value
