"""Checks what a local game returns, before it becomes an event."""

import math
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from arc_games.protocols import Observation
from events.actions import Action
from events.frames import SIDE, encode_frames
from events.types import FrameObserved
from events.values import GameState
from events.worlds import ARC, LONGEST_SIDE, Symbol, World

MOST_LEVELS, _LONGEST_MESSAGE = 254, 4000


class Observer:
    """Follows one play. `world` gains the symbols that the play shows."""

    def __init__(self, world: World) -> None:
        self.world, self._level = world, 0

    def observed(self, step: int, action: Action, seen: Observation) -> FrameObserved:
        """Raise ValueError, naming the value, if the observation breaks the contract."""
        # A world without levels has one, which a win clears.
        level = int(seen.state == "WIN") if seen.level is None else seen.level
        legal = self.world.ids if seen.legal is None else tuple(seen.legal)
        self._check(seen, level, legal)
        known = len(self.world.symbols)
        self._add([*seen.symbols[known:]])
        lines = _lines(seen.frames)
        cells = np.asarray(seen.frames) if lines is None else self._cells_of(lines)
        self._level = level
        return FrameObserved(
            step=step,
            action=action,
            level=level,
            state=seen.state,
            legal=legal,
            win_levels=seen.win_levels,
            frames=self._encoded(cells),
            message=seen.message,
            reward=seen.reward,
            new_symbols=self.world.symbols[known:] or None,
        )

    def _check(self, seen: Observation, level: int, legal: tuple[int, ...]) -> None:
        if seen.state not in (states := get_args(GameState)):
            raise ValueError(f"state is {seen.state!r}, and must be one of {', '.join(states)}")
        for name, value, least, most in (
            ("level", level, self._level, MOST_LEVELS),
            ("win_levels", seen.win_levels, 0, MOST_LEVELS),
            *(("a legal action", number, 0, len(self.world.actions)) for number in legal),
        ):
            if value not in range(least, most + 1):
                raise ValueError(
                    f"{name} is {value!r}, and must be a whole number from {least} to {most}"
                )
        if seen.reward is not None and not math.isfinite(seen.reward):
            raise ValueError(f"reward is {seen.reward}, and must be a finite number")
        if len(seen.message or "") > _LONGEST_MESSAGE:
            raise ValueError(f"message may have {_LONGEST_MESSAGE:,} characters at most")

    def _add(self, symbols: list[Symbol]) -> None:
        if symbols:
            self.world = replace(self.world, symbols=(*self.world.symbols, *symbols))

    def _cells_of(self, lines: list[str]) -> NDArray[Any]:
        """Short lines are filled with spaces, and each new character becomes the next symbol."""
        width = max(map(len, lines), default=0)
        text = "".join(line.ljust(width) for line in lines)
        self._add([Symbol(glyph) for glyph in sorted(set(text) - set(self.world.glyphs))])
        numbers = text.translate({ord(glyph): n for n, glyph in enumerate(self.world.glyphs)})
        return np.frombuffer(numbers.encode("latin-1"), np.uint8).reshape(len(lines), width)

    def _encoded(self, cells: NDArray[Any]) -> bytes:
        sides, count = cells.shape[-2:], len(self.world.symbols)
        if self.world == ARC and (cells.ndim not in (2, 3) or sides != (SIDE, SIDE)):
            raise ValueError(
                f"frames has the shape {cells.shape}, and must be {SIDE}×{SIDE} grids, unless the "
                "game's GameInfo describes its world"
            )
        if cells.ndim not in (2, 3) or not cells.size or max(sides) > LONGEST_SIDE:
            most = f"{LONGEST_SIDE}×{LONGEST_SIDE}"
            raise ValueError(f"frames has the shape {cells.shape}, and must be grids up to {most}")
        if cells.dtype.kind not in "biu" or cells.min() < 0 or cells.max() >= count:
            for place in np.argwhere(~np.isin(cells, range(count)))[:1]:
                found = f"the cell at x={place[-1]}, y={place[-2]} is {cells[tuple(place)]}"
                raise ValueError(f"{found}, and must be a whole number from 0 to {count - 1}")
        return encode_frames(cells)


def _lines(frames: object) -> list[str] | None:
    if isinstance(frames, str):
        return frames.splitlines()
    if isinstance(frames, list | tuple) and frames and isinstance(frames[0], str):
        return list(frames)
    return None
