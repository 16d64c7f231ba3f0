"""Holds a compiled space to the plain world model."""

import numpy as np

from events.actions import Action
from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.faults import Errors
from worldmodel.search.problem import Pausable, Problem, note
from worldmodel.search.tuned.space import (
    FAILED,
    NOT_KNOWN,
    OPEN,
    STAYED,
    WON,
    Full,
    Space,
    Unfit,
    Untunable,
    ending_of,
)


class Checker:
    """A state that the space cannot hold is added to `samples`, and what is raised to `errors`."""

    def __init__(
        self, problem: Problem, space: Space, samples: list[State], errors: Errors
    ) -> None:
        self._problem, self._space, self._samples, self._errors = problem, space, samples, errors

    def plan(self, places: list[int]) -> Pausable[tuple[list[Action], list[State]]]:
        """Play a plan with the plain world model. Return its actions, and the states on its way."""
        problem, plan, states = self._problem, list[Action](), [self._problem.start]
        for place in places:
            yield from self.state(states[-1])
            plan.append(problem.action_of(states[-1], place))
            states.append(problem.step(states[-1], plan[-1]))
        return plan, states

    def state(self, state: State) -> Pausable[None]:
        """Raise Untunable unless every action does in the space what it does in the world model."""
        problem, row = self._problem, self._pack(state)
        rows, outcomes = yield from self._space.step(np.array([row], np.uint16))
        endings = yield from self._space.judge(rows)
        try:
            problem.ends(state)
            offered = tuple(problem.actions(state))
        except Exception as error:
            return note(self._errors, error)
        if len(offered) > self._space.actions:
            self._samples.append(state)
            raise Unfit
        for action, got, outcome, judged in zip(
            offered, rows.tolist(), outcomes, endings, strict=False
        ):
            try:
                after = problem.step(state, action)
                ending = NOT_KNOWN if isinstance(after, Unknown) else ending_of(problem, after)
            except Exception as error:
                note(self._errors, error)
                continue
            # A short form leaves a state as it is where no plan can go on.
            if ending not in (OPEN, WON) and outcome in (NOT_KNOWN, STAYED):
                continue
            wanted = row if ending == NOT_KNOWN else self._pack(after)
            if FAILED in (outcome, judged):
                raise Full
            if wanted != got:
                raise Untunable(f'"{action}" turned {row} into {got}, and `step` gives {wanted}')
            if ending != judged:
                raise Untunable(f'is_goal or is_dead says otherwise after "{action}" on {row}')

    def _pack(self, state: State) -> list[int]:
        try:
            return self._space.pack(state)
        except Unfit:
            self._samples.append(state)
            raise
