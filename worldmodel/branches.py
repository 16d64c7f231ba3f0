"""Holds a world model to branches: real steps that leave the history and are not part of it.

This runs in a sandbox, as a script whose printed text is its answer.
"""

import io
import json
import pickle
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worldmodel.backtest import FRAME_DIFFERS, Backtester
from worldmodel.contract import SIDE, Action, DecodedStep, State, WorldModel
from worldmodel.faults import describe
from worldmodel.loading import Program
from worldmodel.rivals import thread


class BranchStep(NamedTuple):
    """`frames` holds the cells of every animation frame. Only an `unseen` step is counted."""

    action: tuple[int, int | None, int | None]
    frames: bytes
    cleared: bool
    dead: bool
    unseen: bool


class Branch(NamedTuple):
    """It leaves the history after the step `start`."""

    start: int
    steps: list[BranchStep]


class _Prediction(NamedTuple):
    goal: bool = False
    dead: bool = False
    grid: NDArray[Any] | None = None
    error: str = ""


def script(source: str, branches: Sequence[Branch]) -> str:
    """Code for a sandbox that holds the history. It prints what `judge` returns, as JSON."""
    packed = b64encode(zlib.compress(pickle.dumps((source, branches)))).decode()
    return f"from {__name__} import answer\nanswer(timeline, {packed!r})"


def answer(history: Sequence[DecodedStep], packed: str) -> None:
    source, branches = pickle.loads(zlib.decompress(b64decode(packed)))
    with redirect_stdout(io.StringIO()):
        result = judge(Program(source), history, branches)
    print(json.dumps(result))


def judge(
    program: Program, history: Sequence[DecodedStep], branches: Sequence[Branch]
) -> dict[str, Any]:
    """Counts over the branches, where each first goes wrong, and the first of those in full.

    The unknowns are fitted to the history alone, so that the branches teach the model nothing.
    """
    backtester = Backtester(program)
    for recorded in history:
        backtester.advance(recorded)
    starts = {branch.start for branch in branches}
    threaded = enumerate(thread(program, backtester.survivors[0], history))
    origins = {n: (model, deepcopy(state)) for n, (model, state) in threaded if n in starts}
    counts, first = Counter[str](), None
    misses: dict[int, int] = {}
    for number, (start, steps) in enumerate(branches):
        before = history[start].grid
        predictions = _predictions(*origins[start], steps)
        for index, (step, predicted) in enumerate(zip(steps, predictions, strict=True)):
            real = _frames(step)[-1]
            causes, changed, before = _causes(step, predicted), real != before, real
            if not step.unseen:
                continue
            counts.update(checked=1, exact=not causes, goals=step.cleared)
            counts.update(goals_predicted=predicted.goal, goals_found=predicted.goal * step.cleared)
            if not step.cleared and not step.dead:
                claims = predicted.grid is not None and predicted.grid >= 0
                counts.update(changed=int(changed.sum()), claimed=int((changed & claims).sum()))
            if causes:
                misses.setdefault(number, index)
                first = first or {"causes": causes, "predicted": _packed(predicted, causes)}
    return {"counts": counts, "misses": list(misses.items())[:10], "first": first}


def unpack_grid(packed: str) -> NDArray[np.int8]:
    return np.frombuffer(zlib.decompress(b64decode(packed)), np.int8).reshape(SIDE, SIDE)


def _predictions(model: WorldModel, state: State, steps: list[BranchStep]) -> Iterator[_Prediction]:
    """As in a backtest, the state is threaded, and every step after an exception is wrong."""
    state, error = (
        deepcopy(state),
        "the model has no state where the branch begins" * (state is None),
    )
    for step in steps:
        if not error:
            try:
                state = model.step(state, Action(*step.action))
                goal, dead, grid = bool(model.is_goal(state)), bool(model.is_dead(state)), None
                if not step.cleared and not step.dead:
                    grid = model.predict(state).copy()
                    state = model.observe(state, _frames(step).copy()) if model.observe else state
            except Exception as raised:
                error = "the model raised {message}, on line {line}".format(**describe(raised))
        yield _Prediction(error=error) if error else _Prediction(goal, dead, grid)


def _causes(step: BranchStep, predicted: _Prediction) -> list[str]:
    if predicted.error:
        return [predicted.error]
    causes, grid = [], predicted.grid
    if predicted.goal != step.cleared:
        causes.append(f"is_goal was wrongly {predicted.goal}")
    if not step.cleared and predicted.dead != step.dead:
        causes.append(f"is_dead was wrongly {predicted.dead}")
    if grid is not None and ((grid >= 0) & (grid != _frames(step)[-1])).any():
        causes.append(FRAME_DIFFERS)
    return causes


def _frames(step: BranchStep) -> NDArray[np.int8]:
    return np.frombuffer(step.frames, np.int8).reshape(-1, SIDE, SIDE)


def _packed(predicted: _Prediction, causes: list[str]) -> str:
    if predicted.grid is None or FRAME_DIFFERS not in causes:
        return ""
    cells = np.clip(predicted.grid.astype(int), -1, 99).astype(np.int8)
    return b64encode(zlib.compress(cells.tobytes())).decode()
