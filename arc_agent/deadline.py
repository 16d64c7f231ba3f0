"""Shares a run's model calls among its games, so that the score at its deadline is highest."""

import math
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from statistics import fmean

# Before it has played, a game is believed to clear so many levels in so many calls.
_PRIOR_LEVELS, _PRIOR_CALLS = 0.5, 5
_CALLS_TIMED = 32
# A game is given up only if better ones can use this multiple of all the calls that are left.
_SAFETY = 1.5


@dataclass
class _Standing:
    """`stuck` counts the calls since the last level was cleared."""

    calls: int = 0
    stuck: int = 0
    level: int = 0
    levels: int = 1

    @property
    def gain(self) -> float:
        """The levels cleared so far, times the share of the score that the next one is worth."""
        levels = max(self.levels, self.level + 1)
        return (self.level + _PRIOR_LEVELS) * (self.level + 1) / (levels * (levels + 1) / 2)

    @property
    def effort(self) -> float:
        """Calls on the present level count twice, as they say most about that level."""
        return self.calls + self.stuck + _PRIOR_CALLS

    @property
    def promise(self) -> float:
        """The score that one more call is expected to add. Every game gets a first turn."""
        return self.gain / self.effort if self.calls else math.inf


class CallShares[Game: Hashable]:
    """Times are in seconds since 1970. What it learns is a cache, and starts anew at a resume."""

    def __init__(self) -> None:
        self._standings: dict[Game, _Standing] = {}
        self._began: dict[Game, float] = {}
        self._durations = deque[float](maxlen=_CALLS_TIMED)

    def asked(self, game: Game, level: int, levels: int) -> None:
        standing = self._standings.setdefault(game, _Standing())
        if level > standing.level:
            standing.stuck = 0
        standing.level, standing.levels = level, levels

    def began(self, game: Game, now: float) -> None:
        self._began[game] = now
        self._standings[game].calls += 1
        self._standings[game].stuck += 1

    def ended(self, game: Game, now: float) -> None:
        if (began := self._began.pop(game, None)) is not None:
            self._durations.append(now - began)

    def promise(self, game: Game) -> float:
        return self._standings[game].promise

    def fits(self, seconds: float) -> bool:
        """Whether a call can end in this time, as nine in ten of the latest calls have."""
        ordered = sorted(self._durations)
        return seconds > (ordered[len(ordered) * 9 // 10] if ordered else 0)

    def is_outrun(self, game: Game, rivals: Iterable[Game], slots: int, seconds: float) -> bool:
        """Whether more promising games will take every call that there is time for."""
        promise = self.promise(game)
        if not self._durations or promise == math.inf:
            return False
        standings = map(self._standings.__getitem__, rivals)
        # Each call that clears nothing adds two to a rival's effort, until it promises no more.
        wanted = sum(max(rival.gain / promise - rival.effort, 0) / 2 for rival in standings)
        return wanted * fmean(self._durations) > _SAFETY * slots * seconds
