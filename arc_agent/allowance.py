"""What a player may spend in one episode, and what it is told of that."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from configs.schema import Limits
from events.folds.dialogue import Dialogue, characters_of

NO_COMPUTING = "your seconds of computing are used up or held by a search, but you can still act"


class Meter:
    """Times an episode's computing. Each answer takes the seconds since the last into the log."""

    def __init__(self, episode: Dialogue, limit: float | None) -> None:
        self._episode, self.limit, self._unrecorded = episode, limit, 0.0
        self._counted_until = time.monotonic()
        # For each piece of work that is running, the time until which it holds its seconds.
        self._ends = list[float]()

    @property
    def left(self) -> float:
        """It is rounded down to a tenth of a second, since nothing useful runs in less."""
        self._count()
        if not self.limit:
            return math.inf
        spent = self._episode.computing_seconds + self._unrecorded
        return max(math.floor((self.limit - spent) * 10), 0) / 10

    @property
    def free(self) -> float:
        """What is left, without the seconds that a search in the background may yet use."""
        left = self.left
        held = sum(max(end - self._counted_until, 0) for end in self._ends)
        return max(round(left - held, 1), 0)

    @contextmanager
    def running(self, held: float = 0) -> Iterator[None]:
        self._count()
        self._ends.append(end := self._counted_until + held)
        try:
            yield
        finally:
            self._count()
            self._ends.remove(end)

    def take(self) -> float:
        self._count()
        seconds, self._unrecorded = self._unrecorded, 0.0
        return round(seconds, 3)

    def _count(self) -> None:
        before, self._counted_until = self._counted_until, time.monotonic()
        self._unrecorded += (self._counted_until - before) * len(self._ends)


def is_too_long(episode: Dialogue, limits: Limits) -> bool:
    """Whether the next call has more characters than are left."""
    written = episode.characters_written + characters_of(episode.calls[0].call)
    return written > (limits.max_characters or math.inf)


def terms(episode: Dialogue, limits: Limits, meter: Meter) -> str:
    """For a player that is about to begin. It is empty where there is no such limit."""
    if not (left := _left(limits, episode.calls_answered, episode.characters_written, meter)):
        return ""
    lines = [f"# Budget\nYou have {left} left for the whole game."]
    if limits.max_tool_calls or limits.max_characters:
        lines.append("When calls or characters run out, the game ends with its score so far.")
    if limits.max_characters:
        lines.append("Characters are those of your calls' arguments.")
    if limits.max_computing_seconds:
        lines.append("Your code and any search use up the seconds. With none, you can still act.")
    return " ".join(lines)


def left_after_call(episode: Dialogue, limits: Limits, meter: Meter) -> str:
    """The last line of the present call's answer, if there is a limit to tell of."""
    calls = episode.calls_answered + 1
    written = episode.characters_written + characters_of(episode.calls[0].call)
    if not (left := _left(limits, calls, written, meter)):
        return ""
    ended = calls == limits.max_tool_calls or written >= (limits.max_characters or math.inf)
    return f"Left: {left}.{' The game has ended.' * ended}"


def _left(limits: Limits, calls: int, written: int, meter: Meter) -> str:
    counted = (
        ("tool call", limits.max_tool_calls, calls),
        ("character", limits.max_characters, written),
    )
    parts = [
        f"{max(most - used, 0):,} {name}{'s' * (most - used != 1)}"
        for name, most, used in counted
        if most
    ]
    return ", ".join(parts + [f"{meter.left:g} s of computing"] * bool(meter.limit))
