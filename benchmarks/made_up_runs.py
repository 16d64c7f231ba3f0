"""Logs of any size, with the events that a real step leaves."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import batched
from pathlib import Path

import numpy as np

from events import types as e
from events.actions import RESET, Action
from events.backtests import Check
from events.frames import encode_frames
from events.log import LogWriter
from events.values import GameInfo, Policy

LEVELS, QUEUE = 8, 5


def write_run(folder: Path, games: int, actions: int) -> Path:
    """`actions` is per game. Every fifth step is animated, and follows a commit."""
    board = np.random.default_rng(0).integers(0, 16, (16, 16)).repeat(4, 0).repeat(4, 1)
    frames = [
        encode_frames([np.roll(board, step + tick, 1) for tick in range(1 if step % QUEUE else 8)])
        for step in range(60)
    ]
    folder.mkdir()
    now = datetime.now(UTC)
    with LogWriter(folder) as log:
        for number in range(games):
            game = GameInfo(game_id=f"game{number:03}", baselines=(actions // LEVELS,) * LEVELS)
            stream = e.stream_name(game.game_id, 1)
            for batch in batched(enumerate(_episode(game, actions, frames), 1), 5000):
                log.append(
                    [e.Record(stream, version, now, None, event) for version, event in batch]
                )
    return folder


def _episode(game: GameInfo, actions: int, frames: list[bytes]) -> Iterator[e.Event]:
    yield e.EpisodeStarted(game=game, model="builtin", policy=Policy())
    for step in range(actions + 1):
        action = Action(1 + step % 4) if step else RESET
        if step % QUEUE == 1:
            yield e.ActionsCommitted(actions=(action,) * QUEUE)
        yield e.ActionRequested(step=step, action=action)
        yield e.FrameObserved(
            step=step,
            action=action,
            level=step * LEVELS // actions,
            state="WIN" if step == actions else "NOT_FINISHED",
            legal=(1, 2, 3, 4),
            win_levels=LEVELS,
            frames=frames[step % len(frames)],
        )
        yield e.StepJudged(step=step, check=Check(checked=True, certified=True))
    yield e.EpisodeEnded.because("won")
