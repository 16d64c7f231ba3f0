"""Shows a world model's state after a step, and the grid that it predicted for that step."""

import pprint
from collections import deque
from typing import Any

import numpy as np

from worldmodel.backtest import thread
from worldmodel.board.rules import Unknown
from worldmodel.contract import as_claims, pack_grid
from worldmodel.faults import ContractError
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace


def answer_peek(workspace: Workspace, request: Message) -> Message:
    workspace.allow(request["seconds"], "following the history")
    backtester, history = workspace.backtester, workspace.history[: request["step"] + 1]
    *earlier, (model, state) = deque(
        thread(backtester.program, backtester.survivors[0], history), maxlen=2
    )
    if state is None:
        raise ContractError("the model has no state at that step: see run_backtest")
    predicted: Any = state
    step = history[-1]
    if earlier and earlier[0][1] is not None and step.action.id and not step.clears(history[-2]):
        predicted = model.step(earlier[0][1], step.action)
    if isinstance(predicted, Unknown):
        grid = np.full(model.predict(state).shape, -1)
    else:
        grid = model.predict(predicted)
    with np.printoptions(threshold=100, linewidth=100):
        text = pprint.pformat(state, width=100, compact=True)[:20_000]
    return {"text": text, "predicted": pack_grid(as_claims(grid))}
