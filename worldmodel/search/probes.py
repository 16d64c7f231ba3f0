"""Finds the nearest step that would teach something, for when no win is known."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

from events.actions import Action
from events.worlds import World
from worldmodel.abstaining import Chance
from worldmodel.backtest import Backtester, thread
from worldmodel.board import Board, BoardReader
from worldmodel.board.rules import Disputed, Learner, Unexplained, Unknown, UntriedContact
from worldmodel.contract import DecodedStep, State, as_action
from worldmodel.faults import Errors, Json
from worldmodel.keys import state_digest
from worldmodel.parts import board_content
from worldmodel.search.breadth_first import BreadthFirst
from worldmodel.search.problem import Budget, Problem, default_actions, problem_of
from worldmodel.search.workers import Cores

# It is asked about a step: the state before it, its action, and what the rules made of that.
Wanted = Callable[[State, Action, State], object]
_MET = object()


def shortest_plan(problem: Problem, budget: Budget, longest: float = inf) -> list[Action] | None:
    """Run breadth-first search alone, with no audit and no report."""
    search = BreadthFirst(problem, Errors())
    search.run(budget, Cores(), longest + 1)
    return None if search.goal is None else search.tree.plan(search.goal)


def towards(problem: Problem, wanted: Wanted) -> Problem:
    """Return the same world, in which the goal is to play a wanted step."""

    def step(state: State, action: Action) -> State:
        after = problem.step(state, action)
        return _MET if wanted(state, action, after) else after

    return replace(
        problem,
        step=step,
        key=lambda state: _MET if state is _MET else problem.key(state),
        is_goal=lambda state: state is _MET,
        is_dead=problem.ends,
        heuristic=None,
    )


def nearest_unknown(
    problem: Problem, wanted: Wanted, budget: Budget
) -> tuple[list[Action], Unknown] | None:
    """Return the fewest actions that end in a wanted step with an unknown outcome, and its gap."""

    def is_wanted(state: State, action: Action, after: State) -> object:
        return isinstance(after, Unknown) and wanted(state, action, after)

    plan = shortest_plan(towards(problem, is_wanted), budget)
    return (plan, problem.after(plan)) if plan else None


def learned_problem(learner: Learner | None, now: DecodedStep, world: World) -> Problem | None:
    if learner is None or (board := learner.board) is None:
        return None
    rules, actions = learner.rules, default_actions(now, world)
    return Problem(
        board,
        rules.step,
        lambda _: actions,
        board_content,
        rules.is_goal,
        rules.is_dead,
        world=world,
    )


def learner_of(
    backtester: Backtester, history: Sequence[DecodedStep], deadline: float
) -> Learner | None:
    """The world model's own learner, or else one that reads the history now, if time allows."""
    if backtester.learner:
        return backtester.learner
    tiles, world = backtester.program.tiles or (), backtester.survivors[0].model.world
    reader, learner = BoardReader(tiles, world), Learner()
    for step in history:
        if time.monotonic() > deadline:
            return None
        reader.see(step)
        learner.read(reader)
    return learner


class Prober:
    """Each of its searches has the edges of the budget, and they share its time."""

    def __init__(
        self, backtester: Backtester, history: Sequence[DecodedStep], budget: Budget
    ) -> None:
        self._backtester, self._history, self._budget = backtester, history, budget
        self._rival = backtester.believed()[0]

    def find(self) -> Json | None:
        """Return the nearest step that history has not tried, in the form of a `Probe`."""
        world = self._rival.model.world
        actions = default_actions(self._history[-1], world)
        played = {step.action.id for step in self._history}
        # A world model may leave such an action out altogether, as many do with undo.
        for action in (action for action in actions if action.id not in played):
            question = f"It is not known yet what action {world.written(action)} does."
            return {"plan": [str(action)], "question": question}
        if found := self._gap_in_rules() or self._contact():
            plan = [str(as_action(action, world)) for action in found[0]]
            return {"plan": plan, "question": str(found[1])}
        return None

    def _gap_in_rules(self) -> tuple[list[Action], Unknown] | None:
        model = self._rival.model
        if not model.may_abstain:
            return None
        problem = problem_of(model, self._rival.state, self._history[-1])
        # A step that no simple rule explains may teach nothing, so it is the last resort.
        return nearest_unknown(problem, self._teaches, self._budget) or nearest_unknown(
            problem, lambda state, action, _: self._is_new(state, action), self._budget
        )

    def _contact(self) -> tuple[list[Action], Unknown] | None:
        """A program has an answer for things that never met, but the learned rules have none."""

        def is_new_contact(board: Board, action: Action, gap: Unknown) -> bool:
            return isinstance(gap, UntriedContact) and self._is_new(board, action)

        if self._backtester.program.only_learned or not self._backtester.reader:
            return None
        problem = learned_problem(self._learner, self._history[-1], self._rival.model.world)
        return nearest_unknown(problem, is_new_contact, self._budget) if problem else None

    def _teaches(self, state: State, action: Action, gap: Unknown) -> bool:
        # Explanations differ in what cannot be seen, so the same surroundings can part them.
        if isinstance(gap, Disputed):
            return True
        return not isinstance(gap, Unexplained | Chance) and self._is_new(state, action)

    def _is_new(self, state: State, action: Action) -> bool:
        action = as_action(action, self._rival.model.world)
        if isinstance(state, Board):
            return not (self._learner and self._learner.has_tried(state, action))
        return (self._name(state), action) not in self._played

    def _name(self, state: State) -> Hashable:
        key = self._rival.model.key
        return state_digest(key(state) if key else state)

    @cached_property
    def _learner(self) -> Learner | None:
        return learner_of(self._backtester, self._history, self._budget.share(0.5).deadline)

    @cached_property
    def _played(self) -> set[tuple[Hashable, Action]]:
        """The states of this level, each with an action that history played in it."""
        history, played = self._history, set()
        states = thread(self._backtester.program, self._rival, history)
        for before, step, (_, state) in zip(history, history[1:], states, strict=False):
            if self._budget.spent(0):
                break
            if before.level == history[-1].level and state is not None:
                played.add((self._name(state), step.action))
        return played
