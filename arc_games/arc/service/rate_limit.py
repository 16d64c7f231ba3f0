"""Keeps requests under a rate limit."""

import asyncio
import time


class RateLimiter:
    """Turns come in order, and are spaced from when the last one really began: never a burst."""

    def __init__(self, per_minute: float) -> None:
        self._spacing, self._next_turn = 60 / per_minute, 0.0
        self._line = asyncio.Lock()

    async def turn(self) -> None:
        async with self._line:
            while (wait := self._next_turn - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self._next_turn = time.monotonic() + self._spacing

    def hold(self, seconds: float) -> None:
        """Also delays those who are in line already."""
        self._next_turn = max(self._next_turn, time.monotonic() + seconds)
