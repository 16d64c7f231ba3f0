"""Checks what a local game returns, before it becomes an event."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from arc_games.protocols import Observation
from events.actions import Action
from events.frames import PALETTE, SIDE, encode_frames
from events.types import FrameObserved
from events.values import GameState

_MOST_LEVELS = 254


def observed(step: int, action: Action, seen: Observation, level_before: int) -> FrameObserved:
    """Raise ValueError, naming the value, if the observation breaks the contract."""
    if seen.state not in get_args(GameState):
        raise ValueError(
            f"state is {seen.state!r}, and must be one of {', '.join(get_args(GameState))}"
        )
    for name, value, least, most in (
        ("level", seen.level, level_before, _MOST_LEVELS),
        ("win_levels", seen.win_levels, 0, _MOST_LEVELS),
        *(("a legal action", number, 0, 7) for number in seen.legal),
    ):
        if value not in range(least, most + 1):
            raise ValueError(
                f"{name} is {value!r}, and must be a whole number from {least} to {most}"
            )
    return FrameObserved(
        step=step,
        action=action,
        level=seen.level,
        state=seen.state,
        legal=tuple(seen.legal),
        win_levels=seen.win_levels,
        frames=_encoded(np.asarray(seen.frames)),
    )


def _encoded(cells: NDArray[Any]) -> bytes:
    if cells.ndim not in (2, 3) or cells.shape[-2:] != (SIDE, SIDE) or not cells.size:
        raise ValueError(f"frames has the shape {cells.shape}, and must be {SIDE}×{SIDE} grids")
    if cells.dtype.kind not in "biu" or cells.min() < 0 or cells.max() >= len(PALETTE):
        for place in np.argwhere(~np.isin(cells, range(len(PALETTE))))[:1]:
            found = f"the cell at x={place[-1]}, y={place[-2]} is {cells[tuple(place)]}"
            raise ValueError(f"{found}, and a colour is a whole number from 0 to 15")
    return encode_frames(cells)
