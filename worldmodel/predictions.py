"""What one rival predicted for one step, and how that compares with what happened."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.bars import Bars
from worldmodel.board.touches import touched
from worldmodel.contract import DecodedStep, Judgement, State
from worldmodel.rivals import Rival

FRAME_DIFFERS = "the frame differs"
RAISED = "the model raised an exception"
LIFE_LOST = "a life was lost, but is_dead was False"
CELLS_TOLD = 6
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class RealStep:
    """`changed` leaves out the bars on the board, where they are the harness's work.

    `bars` is called only when they matter. Unless the step is `drawn`, frames are compared only
    where the state depends on it.
    """

    step: DecodedStep
    cleared: bool
    changed: Mask
    on_board: bool
    bars: Callable[[], Bars]
    drawn: bool

    def counts_cells(self, prediction: "Prediction") -> bool:
        """No world model is asked to draw a new level, a game over or a new life."""
        return not (self.cleared or self.step.dead or prediction.restarts)


@dataclass(slots=True)
class Prediction:
    """It is a miss if it has `causes`. `grid` is kept only if the frame differs from it."""

    rival: Rival
    causes: list[str] = field(default_factory=list)
    is_goal: bool = False
    # The changed cells that were predicted. It is None if no frame was compared.
    claimed: Mask | None = None
    grid: NDArray[Any] | None = None
    news: list[str] = field(default_factory=list)
    # After a lost life the state is read from the frame, unless the world model drew that frame.
    restarts: bool = False
    touched: Collection[str] = ()

    @property
    def claimed_count(self) -> int:
        return 0 if self.claimed is None else int(np.count_nonzero(self.claimed))


def predict(rival: Rival, real: RealStep, position: int) -> Prediction:
    """Take a rival's state through a step."""
    prediction = Prediction(rival)
    if not rival.error:
        with rival.catching(position):
            state = rival.model.step(rival.state, real.step.action)
            prediction.touched = touched(rival.state, state)
            prediction.is_goal = bool(rival.model.is_goal(state))
            if prediction.is_goal != real.cleared:
                cause = _disagreement("is_goal", "the level was", real.cleared, "cleared")
                prediction.causes.append(cause)
            rival.state = state if real.cleared else _follow(prediction, state, real)
    if rival.error:
        prediction.causes.append(RAISED)
    rival.claimed += prediction.claimed_count
    return prediction


def _follow(prediction: Prediction, state: State, real: RealStep) -> State:
    """Judge a step that clears no level, and return the state to go on from."""
    model, step = prediction.rival.model, real.step
    dead = bool(model.is_dead(state))
    prediction.restarts = dead and real.bars().life_lost
    # On the board the harness counts the actions, so running out is no fault of the rules.
    ran_out = real.on_board and real.bars().ran_out
    if dead != step.dead and not prediction.restarts and not (step.dead and ran_out):
        prediction.causes.append(_disagreement("is_dead", "the game was", step.dead, "over"))
    if step.dead:
        return state
    if not prediction.restarts and (real.drawn or real.on_board):
        found = model.judge(state) or Judgement(model.predict(state))
        differs = found.differs_from(step.grid)
        if real.on_board and real.bars().life_lost and (found.wrong or differs):
            prediction.restarts = True
            prediction.causes += [] if ran_out else [LIFE_LOST]
        else:
            _compare(prediction, found, real.changed, differs)
    if prediction.restarts:
        return model.ground(step.frames[-1], step.level)
    return model.observe(state, step.frames) if model.observe else state


def _compare(prediction: Prediction, found: Judgement, changed: Mask, differs: bool) -> None:
    prediction.claimed, prediction.news = (found.claims >= 0) & changed, found.news
    if found.wrong:
        more = len(found.wrong) - CELLS_TOLD
        told = "; ".join(found.wrong[:CELLS_TOLD]) + f"; {more} more" * (more > 0)
        prediction.causes.append(told)
    if differs:
        prediction.causes.append(FRAME_DIFFERS)
        prediction.grid = np.clip(found.claims.astype(int), -1, 99).astype(np.int8)


def _disagreement(function: str, subject: str, happened: bool, outcome: str) -> str:
    return f"{subject} {'' if happened else 'not '}{outcome}, but {function} was {not happened}"


def shared_grid(missed: list[Prediction], step: DecodedStep) -> NDArray[Any] | None:
    """What the rivals agree on, or the first one's grid where they are wrong in different cells."""
    grids = [prediction.grid for prediction in missed if prediction.grid is not None]
    if len(grids) < len(missed) or len(grids) == 1:
        return missed[0].grid
    shared = np.where((np.array(grids) == grids[0]).all(axis=0), grids[0], -1).astype(np.int8)
    return shared if ((shared >= 0) & (shared != step.grid)).any() else grids[0]
