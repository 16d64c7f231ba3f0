"""The shortest actions on which rival rules disagree, and what the answer is worth."""

import time
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from events.actions import Action, parse_action
from worldmodel.backtest import Backtester
from worldmodel.board.rules import Disputed, Unknown
from worldmodel.contract import DecodedStep, State, as_action
from worldmodel.faults import ContractError, Json
from worldmodel.perception import changes
from worldmodel.rivals import Rival
from worldmodel.search.planning import solve
from worldmodel.search.probes import learned_problem, learner_of, towards
from worldmodel.search.problem import Budget, Problem, problem_of, reaches

_MOST_PRICED = 16
_CLEARED, _DEAD, _NOT_KNOWN = "the level is cleared", "game over", "it does not know the outcome"
Prediction = str | NDArray[Any]


def find_experiment(backtester: Backtester, history: Sequence[DecodedStep], budget: Budget) -> Json:
    """The world model's own unknowns come first, and then the learner's explanations."""
    rivals, now = backtester.believed(), history[-1]
    if len(rivals) > 1:
        return _between_rivals(rivals, now, budget)
    model, learner = rivals[0].model, learner_of(backtester, history, budget.share(0.5).deadline)
    problem = learned_problem(learner, now, model.world)
    if not (learner and problem and any(len(c.explanations) > 1 for c in learner.conflicts)):
        raise ContractError(
            "there are no rivals to tell apart: no hidden state is known to have several "
            "explanations, and a world model has to declare UNKNOWNS or LEVEL_UNKNOWNS with "
            "several values that history still allows"
        )
    if backtester.learner:
        problem = problem_of(model, rivals[0].state, now)
    return _between_explanations(problem, budget)


def _between_explanations(problem: Problem, budget: Budget) -> Json:
    report = solve(towards(problem, lambda *step: isinstance(step[-1], Disputed)), budget, "bfs")
    if report.pop("end", None):
        gap = problem.after(map(parse_action, report["plan"]))
        report["probe"] = {"plan": report["plan"], "question": str(gap)}
    return report | {"varied": {}}


def _between_rivals(rivals: Sequence[Rival], now: DecodedStep, budget: Budget) -> Json:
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
    world = rivals[0].model.world

    def step(states: tuple[State, ...], action: Action) -> tuple[State, ...] | Unknown:
        after = tuple(p.step(state, action) for p, state in zip(problems, states, strict=True))
        gaps = [state for state in after if isinstance(state, Unknown)]
        # The rivals that do know the outcome may still disagree on it.
        return gaps[0] if gaps and not _disagree(_predictions(rivals, after)) else after

    def actions(states: tuple[State, ...]) -> list[Action]:
        each = (p.actions(state) for p, state in zip(problems, states, strict=True))
        return list(dict.fromkeys(as_action(one, world) for offered in each for one in offered))

    return Problem(
        start=tuple(problem.start for problem in problems),
        step=step,
        actions=actions,
        key=lambda states: tuple(map(_key, problems, states)),
        is_goal=lambda states: _disagree(_predictions(rivals, states)),
        is_dead=lambda states: _ending(rivals[0], states[0]),
        world=world,
    )


def _key(problem: Problem, state: State) -> Hashable:
    return _NOT_KNOWN if isinstance(state, Unknown) else problem.key(state)


def _ending(rival: Rival, state: State) -> str:
    if isinstance(state, Unknown):
        return _NOT_KNOWN
    return _CLEARED if rival.model.is_goal(state) else _DEAD if rival.model.is_dead(state) else ""


def _predictions(rivals: Sequence[Rival], states: Sequence[State]) -> list[Prediction]:
    return [
        _ending(rival, state) or rival.model.predict(state).astype(np.int16)
        for rival, state in zip(rivals, states, strict=True)
    ]


def _disagree(predictions: list[Prediction]) -> bool:
    kinds = {each if isinstance(each, str) else each.shape for each in predictions} - {_NOT_KNOWN}
    drawn = any(isinstance(kind, tuple) for kind in kinds)
    return len(kinds) > 1 or (drawn and bool(_contested(predictions).any()))


def _contested(predictions: list[Prediction]) -> NDArray[np.bool_]:
    grids = np.array([grid for grid in predictions if not isinstance(grid, str)])
    contested: NDArray[np.bool_] = ((grids >= 0) & (grids != grids.max(axis=0))).any(axis=0)
    return contested


def _tell(predictions: list[Prediction], now: DecodedStep) -> list[str]:
    """Each prediction, as its change from the present frame where the rivals differ."""
    assert now.grid is not None
    told = []
    shapes = {now.grid.shape, *(each.shape for each in predictions if not isinstance(each, str))}
    for prediction in predictions:
        if isinstance(prediction, str):
            told.append(prediction)
            continue
        if len(shapes) > 1:
            told.append("a grid of {} rows and {} columns".format(*prediction.shape))
            continue
        contested = _contested(predictions) & (prediction >= 0)
        lines = changes(now.grid, np.where(contested, prediction, now.grid))
        unchanged = "the contested cells stay as they are" if contested.any() else "play goes on"
        told.append("; ".join(lines[:3]) or unchanged)
    return told


def _shared_plan(problems: list[Problem], plans: list[list[str]]) -> list[str]:
    for plan in sorted(plans, key=len):
        actions = [parse_action(action) for action in plan]
        if all(reaches(problem, actions) for problem in problems):
            return plan
    return []
