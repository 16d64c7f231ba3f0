"""What one rival predicted for one step, and how that compares with what happened."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.abstaining import UNKNOWN, Abstention, Chance
from worldmodel.board.bars import Bars
from worldmodel.board.rules import Unknown
from worldmodel.board.touches import touched
from worldmodel.contract import DecodedStep, Grid, Judgement, State, as_claims
from worldmodel.rivals import Rival

FRAME_DIFFERS = "the frame differs"
RAISED = "the model raised an exception"
LIFE_LOST = "a life was lost, but is_dead was False"
CELLS_TOLD = 6
_LONGEST_QUOTE = 200
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class RealStep:
    """`changed` leaves out the bars on the board, where they are the harness's work.

    `bars` is called only when they matter. Unless the step is `drawn`, frames are compared only
    where the state depends on it.
    """

    step: DecodedStep
    grid: Grid
    cleared: bool
    changed: Mask
    on_board: bool
    bars: Callable[[], Bars]
    drawn: bool

    def counts_cells(self, prediction: "Prediction") -> bool:
        """No world model is asked to draw a new level, a game over or a new life."""
        ended = self.cleared or self.step.dead or prediction.restarts
        return not (ended or prediction.unknown or prediction.by_chance)


@dataclass(slots=True)
class Prediction:
    """It is a miss if it has `causes`. `grid` is kept only if the frame differs from it."""

    rival: Rival
    causes: list[str] = field(default_factory=list)
    is_goal: bool = False
    # The changed cells that were predicted. It is None if no frame was compared.
    claimed: Mask | None = None
    claimed_count: int = 0
    grid: NDArray[Any] | None = None
    news: list[str] = field(default_factory=list)
    # After a lost life the state is read from the frame, unless the world model drew that frame.
    restarts: bool = False
    touched: Collection[str] = ()
    unknown: Unknown | None = None
    by_chance: bool = False
    by_learned: bool = False
    # The miss was the learned rules', which no longer make it now that they have seen the step.
    mended: bool = False


def predict(rival: Rival, real: RealStep, position: int) -> Prediction:
    """Take a rival's state through a step."""
    prediction = Prediction(rival)
    if not rival.error:
        with rival.catching(position):
            state = rival.model.step(rival.state, real.step.action)
            if isinstance(state, Chance):
                prediction, rival.state = _choose(rival, state, real)
            elif isinstance(state, Unknown):
                prediction.unknown, rival.state = state, _recover(rival, state, real)
            else:
                rival.state = _judge(prediction, state, real)
    if rival.error:
        prediction.unknown = None
        prediction.causes.append(RAISED)
    return prediction


def _recover(rival: Rival, unknown: Unknown, real: RealStep) -> State:
    model, step = rival.model, real.step
    if real.cleared or step.dead:
        return rival.state
    if model.recover and not real.bars().life_lost:
        return model.recover(rival.state, unknown.values if isinstance(unknown, Abstention) else {})
    return model.ground(real.grid.copy(), step.level)


def _choose(rival: Rival, chance: Chance, real: RealStep) -> tuple[Prediction, State]:
    """Go on from the outcome that happened. It was only a possibility, so it claims no cell."""
    drawn = replace(real, drawn=True)
    for outcome in chance.outcomes:
        state = _judge(prediction := Prediction(rival, by_chance=True), outcome, drawn)
        prediction.claimed, prediction.claimed_count = None, 0
        if not prediction.causes:
            return prediction, state
    none = f"none of the {len(chance.outcomes)} outcomes happened, and in the last of them"
    prediction.causes[0] = f"{none} {prediction.causes[0]}"
    return prediction, state


def _judge(prediction: Prediction, state: State, real: RealStep) -> State:
    """Hold a predicted state to the step, and return the state to go on from."""
    rival, model = prediction.rival, prediction.rival.model
    prediction.touched = touched(rival.state, state)
    goal = model.is_goal(state)
    prediction.is_goal = bool(goal)
    if goal is None and model.goal_is_learned:
        prediction.unknown = UNKNOWN if real.cleared else None
    elif prediction.is_goal != real.cleared:
        prediction.causes.append(_disagreement("is_goal", "the level was", real.cleared, "cleared"))
    if (model.reward or model.message) and not prediction.unknown:
        prediction.causes += _beside_the_grid(rival, state, real.step)
    return state if real.cleared else _follow(prediction, state, real)


def _beside_the_grid(rival: Rival, state: State, step: DecodedStep) -> Iterator[str]:
    """What is wrong with the predicted reward and message. None predicts neither."""
    model, transition = rival.model, (rival.state, step.action, state)
    reward, real = model.reward(*transition) if model.reward else None, step.reward or 0
    if reward is not None and not math.isclose(reward, real, rel_tol=1e-6, abs_tol=1e-9):
        yield f"the reward was {real:.8g}, not {reward:.8g}"
    message, told = model.message(*transition) if model.message else None, step.message or ""
    if message is not None and message != told:
        yield f"the message was {told[:_LONGEST_QUOTE]!r}, not {str(message)[:_LONGEST_QUOTE]!r}"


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
        differs = found.differs_from(real.grid)
        if real.on_board and real.bars().life_lost and (found.wrong or differs):
            prediction.restarts = True
            prediction.causes += [] if ran_out else [LIFE_LOST]
        elif found.claims.shape == real.grid.shape:
            _compare(prediction, found, real.changed, differs)
        elif differs:
            shapes = *real.grid.shape, *found.claims.shape
            prediction.causes.append("the grid is {1}×{0}, not {3}×{2}".format(*shapes))
    if prediction.restarts:
        return model.ground(step.frames[-1], step.level)
    return model.observe(state, step.frames) if model.observe else state


def _compare(prediction: Prediction, found: Judgement, changed: Mask, differs: bool) -> None:
    prediction.claimed, prediction.news = (found.claims >= 0) & changed, found.news
    prediction.claimed_count = int(np.count_nonzero(prediction.claimed))
    if found.wrong:
        more = len(found.wrong) - CELLS_TOLD
        told = "; ".join(found.wrong[:CELLS_TOLD]) + f"; {more} more" * (more > 0)
        prediction.causes.append(told)
    if differs:
        prediction.causes.append(FRAME_DIFFERS)
        prediction.grid = as_claims(found.claims)


def _disagreement(function: str, subject: str, happened: bool, outcome: str) -> str:
    return f"{subject} {'' if happened else 'not '}{outcome}, but {function} was {not happened}"


def shared_grid(missed: list[Prediction], real: Grid) -> NDArray[Any] | None:
    """What the rivals agree on, or the first one's grid where they are wrong in different cells."""
    grids = [prediction.grid for prediction in missed if prediction.grid is not None]
    if len(grids) < len(missed) or len(grids) == 1:
        return missed[0].grid
    shared = np.where((np.array(grids) == grids[0]).all(axis=0), grids[0], -1)
    return shared if ((shared >= 0) & (shared != real)).any() else grids[0]
