"""Searches for the cheapest answers under which the mechanics give a step's real moves."""

from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Any

from worldmodel.board.rules.change import Change
from worldmodel.board.rules.knowledge import Knowledge
from worldmodel.board.rules.mechanics import Question
from worldmodel.board.rules.trial import CONTRADICTION, Trial

_MOST_TRIALS, _FEWEST_TRIALS, _MOST_RIVAL_TRIALS = 400, 25, 6
# No account is believed that costs more, and no rival answer that takes more to make it fit.
_DEAREST, _DEAREST_RIVAL = 14.0, 2.9
# Where a step raises a question of which little is known, that is likelier to be at fault.
_DEAREST_IF_SHAKY = 8.0
_BESIDE_A_CONTRADICTION = 1.3
# Rivals to the way that a letter carries the avatar are many, and are tried only this often.
_ENOUGH = 6
# The work that one step may spend on its account, and as much again on rival answers.
_MOST_WORK = 5000


def account(known: Knowledge, change: Change) -> Trial | None:
    best, least, dearest = None, inf, _DEAREST
    most = max(_MOST_TRIALS // (1 + known.failures), _FEWEST_TRIALS)
    for number, (floor, cost, trial) in enumerate(_trials(known, change, {}, most)):
        if not number and any(known.is_shaky(q) for q in trial.chosen):
            dearest = _DEAREST_IF_SHAKY
        if (
            cost < dearest
            and _is_credible(trial, cost)
            and (total := cost + trial.misfit()) < least
        ):
            best, least, most = trial, total, number + _FEWEST_TRIALS
        if floor >= min(least, dearest) or number >= most or change.work > _MOST_WORK:
            break
    return best


def _is_credible(trial: Trial, cost: float) -> bool:
    """With enough assumptions any step has an account, so one that breaks a rule gets few more."""
    prices = [p for q, how in trial.chosen.items() for p, a in trial.asked[q].options if a == how]
    return max(prices) < CONTRADICTION or cost - max(prices) <= _BESIDE_A_CONTRADICTION


def allowed(known: Knowledge, change: Change, best: Trial, question: Question) -> tuple[Any, ...]:
    """The answer of the best account, then the others that would have fitted the step as well."""
    seen = known.evidence.get(question)
    # Even a settled stride is hidden by a wall, and a hidden count may be fitted to it later.
    if seen and seen.common == (best.chosen[question],) and question.topic != "stride":
        return seen.common
    if (
        seen
        and seen.count > _ENOUGH
        and question.topic == "carry"
        and seen.common[:1] == (best.chosen[question],)
    ):
        return seen.common
    misfit, earlier = best.misfit(), list(best.asked)
    fixed = {q: best.chosen[q] for q in earlier[: earlier.index(question)] if q in best.chosen}

    def fits(answer: Any) -> bool:
        # An answer that there was no time to rule out is still allowed.
        if change.work > 2 * _MOST_WORK:
            return True
        for floor, cost, trial in _trials(
            known, change, fixed | {question: answer}, _MOST_RIVAL_TRIALS
        ):
            if floor > _DEAREST_RIVAL:
                break
            if change.work > 2 * _MOST_WORK:
                return True
            if cost <= _DEAREST_RIVAL and trial.misfit() <= misfit:
                return True
        return False

    others = [how for _, how in best.asked[question].options if how != best.chosen[question]]
    return best.chosen[question], *filter(fits, others)


def _trials(
    known: Knowledge, change: Change, fixed: Mapping[Question, Any], most: int
) -> Iterator[tuple[float, float, Trial]]:
    """Each with a cost that no later one is under, and its own. The `fixed` answers are free."""
    order = count()
    waiting = [(0.0, next(order), dict(fixed))]
    for _ in range(most):
        if not waiting:
            return
        floor, _, chosen = heappop(waiting)
        trial, cost = Trial(known, change, chosen), floor
        for question, asked in trial.asked.items():
            if question not in chosen and asked.options:
                for price, answer in asked.options[1:]:
                    heappush(waiting, (cost + price, next(order), chosen | {question: answer}))
                cost += asked.options[0][0]
                chosen = chosen | {question: asked.options[0][1]}
        yield floor, cost, trial
