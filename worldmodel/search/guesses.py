"""Looks for ways round the guess on which a plan rests, or for ways to test it sooner.

A guess is a branch of the world model that history never took, or a contact that it never made.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from events.actions import Action
from worldmodel.board.rules import UNKNOWN, Unknown
from worldmodel.contract import State
from worldmodel.search.probes import shortest_plan, towards
from worldmodel.search.problem import Budget, Problem

Guesses = frozenset[Hashable]
# It plays a step, and also gives the guesses on which the outcome rests.
GuessingStep = Callable[[State, Action], tuple[State, Guesses]]
# A state, and the number of moves that led to it. That is None once the guess has been met.
Timed = tuple[State, int | None]


@dataclass
class Alternatives:
    # A win that rests on no guess.
    tested: list[Action] | None = None
    # A win that is no longer than the plan, and meets the plan's first guess sooner.
    sooner: list[Action] | None = None
    # Actions that meet that guess sooner than either of them.
    probe: list[Action] | None = None


def alternatives(
    problem: Problem, guessing: GuessingStep, plan: Sequence[Action], budget: Budget, wins: bool
) -> Alternatives:
    """Each search has the budget's edges. Without `wins`, only a probe is looked for."""
    step, state, along = _remembering(guessing, problem), problem.start, list[Guesses]()
    for action in plan:
        state, guesses = step(state, action)
        along.append(guesses)
    if not any(along):
        return Alternatives()
    move, guess = next((move, guesses) for move, guesses in enumerate(along, 1) if guesses)
    tested = _allowing(problem, step, frozenset())
    found = Alternatives(shortest_plan(tested, budget) if wins else None)
    if found.tested and len(found.tested) <= len(plan):
        return found

    def meets(state: State, action: Action, _: State) -> bool:
        after, guesses = step(state, action)
        return guess <= guesses and (isinstance(after, Unknown) or not problem.is_dead(after))

    found.probe = shortest_plan(towards(tested, meets), budget, move - 1)
    if found.probe and wins:
        no_new_guess = _allowing(problem, step, frozenset().union(*along))
        by_move = partial(_meeting_by, no_new_guess, meets)
        plan_by = cache(lambda last: shortest_plan(by_move(last), budget, len(plan)))
        first = bisect_left(range(move), True, len(found.probe), key=lambda n: bool(plan_by(n)))
        found.sooner = plan_by(first) if first < move else None
        found.probe = found.probe if len(found.probe) < first else None
    return found


def _remembering(step: GuessingStep, problem: Problem) -> GuessingStep:
    """A traced step is slow, and a cache in the world model would hide its branches next time."""
    known: dict[Hashable, tuple[State, Guesses]] = {}

    def remembered(state: State, action: Action) -> tuple[State, Guesses]:
        if (edge := (problem.key(state), action)) not in known:
            known[edge] = step(state, action)
        return known[edge]

    return remembered


def _allowing(problem: Problem, step: GuessingStep, allowed: Guesses) -> Problem:
    def cautious(state: State, action: Action) -> State:
        after, guesses = step(state, action)
        return after if guesses <= allowed else UNKNOWN

    return replace(problem, step=cautious)


def _meeting_by(
    problem: Problem, meets: Callable[[State, Action, State], bool], last: int
) -> Problem:
    """Return the same world, in which a plan has to meet the guess by its move number `last`."""

    def step(timed: Timed, action: Action) -> Timed | Unknown:
        state, moves = timed
        if isinstance(after := problem.step(state, action), Unknown):
            return after
        return after, None if moves is None or meets(state, action, after) else moves + 1

    return Problem(
        start=(problem.start, 0),
        step=step,
        actions=lambda timed: problem.actions(timed[0]),
        key=lambda timed: (problem.key(timed[0]), timed[1] is None),
        is_goal=lambda timed: timed[1] is None and problem.is_goal(timed[0]),
        is_dead=lambda timed: timed[1] == last or problem.ends(timed[0]),
    )
