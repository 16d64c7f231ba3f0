"""The shortest actions on which rival rules disagree, and what the answer is worth."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from events.actions import Action
from worldmodel.contract import DecodedStep, State, as_action
from worldmodel.faults import ContractError, Json
from worldmodel.perception import changes
from worldmodel.rivals import Rival
from worldmodel.search.planning import solve
from worldmodel.search.problem import Budget, Problem, problem_of, reaches

_MOST_PRICED = 16
_CLEARED, _DEAD = "the level is cleared", "game over"
Prediction = str | NDArray[Any]


def find_experiment(rivals: Sequence[Rival], now: DecodedStep, budget: Budget) -> Json:
    if len(rivals) < 2:
        raise ContractError(
            "there are no rivals to tell apart: declare UNKNOWNS or LEVEL_UNKNOWNS with several "
            "values that history still allows"
        )
    began = time.perf_counter()
    problems = [problem_of(rival.model, rival.state, now) for rival in rivals]
    report = solve(_joint(rivals, problems), budget.share(0.4), "bfs")
    ends = report.pop("end", None)
    told = _tell(_predictions(rivals, ends), now) if ends else [""] * len(rivals)
    priced = problems[:_MOST_PRICED]
    prices = [solve(p, budget.share(1 / (len(priced) - n))) for n, p in enumerate(priced)]
    return report | {
        "varied": {},
        "rivals": [
            {
                "values": ", ".join(f"{name}={value!r}" for name, value in rival.values.items()),
                "predicts": predicts,
                "outcome": price["outcome"],
                "plan_length": len(price["plan"]) if "plan" in price else None,
            }
            for rival, predicts, price in zip(rivals, told, prices, strict=False)
        ],
        "shared_plan": _shared_plan(problems, [p["plan"] for p in prices if "plan" in p]),
        "seconds": time.perf_counter() - began,
    }


def _joint(rivals: Sequence[Rival], problems: list[Problem]) -> Problem:
    """All rivals moving together. Its goal is a step whose outcome would refute one of them."""

    def step(states: tuple[State, ...], action: Action) -> tuple[State, ...]:
        return tuple(p.step(state, action) for p, state in zip(problems, states, strict=True))

    def actions(states: tuple[State, ...]) -> list[Action]:
        each = (p.actions(state) for p, state in zip(problems, states, strict=True))
        return list(dict.fromkeys(as_action(action) for offered in each for action in offered))

    return Problem(
        start=tuple(problem.start for problem in problems),
        step=step,
        actions=actions,
        key=lambda states: tuple(p.key(s) for p, s in zip(problems, states, strict=True)),
        is_goal=lambda states: _disagree(_predictions(rivals, states)),
        is_dead=lambda states: _ending(rivals[0], states[0]),
    )


def _ending(rival: Rival, state: State) -> str:
    return _CLEARED if rival.model.is_goal(state) else _DEAD if rival.model.is_dead(state) else ""


def _predictions(rivals: Sequence[Rival], states: Sequence[State]) -> list[Prediction]:
    return [
        _ending(rival, state) or rival.model.predict(state).astype(np.int16)
        for rival, state in zip(rivals, states, strict=True)
    ]


def _disagree(predictions: list[Prediction]) -> bool:
    endings = {prediction if isinstance(prediction, str) else "" for prediction in predictions}
    return len(endings) > 1 or (endings == {""} and bool(_contested(predictions).any()))


def _contested(predictions: list[Prediction]) -> NDArray[np.bool_]:
    grids = np.array([grid for grid in predictions if not isinstance(grid, str)])
    contested: NDArray[np.bool_] = ((grids >= 0) & (grids != grids.max(axis=0))).any(axis=0)
    return contested


def _tell(predictions: list[Prediction], now: DecodedStep) -> list[str]:
    """Each prediction, as its change from the present frame where the rivals differ."""
    told = []
    for prediction in predictions:
        if isinstance(prediction, str):
            told.append(prediction)
            continue
        contested = _contested(predictions) & (prediction >= 0)
        assert now.grid is not None
        lines = changes(now.grid, np.where(contested, prediction, now.grid))
        unchanged = "the contested cells stay as they are" if contested.any() else "play goes on"
        told.append("; ".join(lines[:3]) or unchanged)
    return told


def _shared_plan(problems: list[Problem], plans: list[list[str]]) -> list[str]:
    for plan in sorted(plans, key=len):
        actions = [as_action(action) for action in plan]
        if all(reaches(problem, actions) for problem in problems):
            return plan
    return []
