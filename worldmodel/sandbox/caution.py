"""Names the guesses on which a plan rests, and looks for plans that avoid them or test them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from events.actions import Action
from worldmodel.board.rules import LearnedRules, UntriedContact
from worldmodel.board.touches import first_touches
from worldmodel.contract import SECONDS_PER_STEP, State, as_action
from worldmodel.faults import Abort, describe
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.contacts import entering, hoping
from worldmodel.search.guesses import Guesses, GuessingStep, alternatives
from worldmodel.search.planning import aimed, expression
from worldmodel.search.problem import Budget, Problem, problem_of, reaches
from worldmodel.search.untested import first_untested, guessing

# Tracing, and the search for a probe or a tested plan, may each overrun the limit by this much.
EXTRA_SECONDS = 2.0
_EDGES, _TOUCHES_TOLD = 4_000, 5
_NO_GUESS: Message = {"untested": None, "first_touches": []}


def extra_budget(workspace: Workspace, step_seconds: float, edges: int, memory: float) -> Budget:
    """Start the clock of a further search. The host waits only for two steps past the limit."""
    seconds = min(EXTRA_SECONDS, step_seconds / 2)
    workspace.allow(step_seconds, "the search for something to try")
    return Budget(time.monotonic() + seconds, edges, memory)


def planning_problem(
    workspace: Workspace, goal: str | None, heuristic: str | None = None
) -> Problem:
    problem, rules = workspace.problem(goal, heuristic), _learned_rules(workspace)
    return hoping(problem, rules) if rules else problem


def trace(workspace: Workspace, plan: Sequence[Action], step_seconds: float) -> Message:
    """Look for the plan's untested branch and letters. If that fails, the plan is still good."""
    backtester, history = workspace.backtester, workspace.history
    workspace.allow(step_seconds + SECONDS_PER_STEP * len(history), "tracing")
    try:
        if rules := _learned_rules(workspace):
            return _NO_GUESS | {"first_touches": _last_contact(workspace.problem(), rules, plan)}
        rival = backtester.believed()[0]
        touches = first_touches(rival.model, rival.state, plan, backtester.touched)
        return {
            "untested": first_untested(backtester.program, rival, history, plan),
            "first_touches": list(islice(touches, _TOUCHES_TOLD)),
        }
    except BaseException as error:
        return {"tracing_error": describe(error)}


class Caution:
    def __init__(self, workspace: Workspace, goal: str | None, step_seconds: float) -> None:
        self._workspace, self._goal, self._seconds = workspace, goal, step_seconds

    def review(self, plan: list[Action], edges: int, memory: float) -> Message:
        """Return what to add to the report of a plan that took this many edges to find."""
        began, traced = time.monotonic(), trace(self._workspace, plan, self._seconds)
        rests_on_guess = traced.get("untested") or traced.get("first_touches")
        # Before the first step, every plan is a guess from its first move on.
        has_choice = rests_on_guess and len(self._workspace.history) > 1
        # Each alternative is traced as well, which takes as long again.
        if has_choice and time.monotonic() - began < EXTRA_SECONDS / 2:
            budget = extra_budget(self._workspace, self._seconds, _EDGES, memory)
            # The plan is good whatever becomes of this.
            with suppress(Abort, Exception):
                return traced | self._safer(plan, _first_guess(traced), budget, edges <= _EDGES)
        return traced

    def _safer(self, plan: list[Action], question: str, budget: Budget, wins: bool) -> Message:
        workspace, changes = self._workspace, Message()
        with self._guessing() as (problem, step):
            found = alternatives(problem, step, plan, budget, wins)
        tested, sooner, probe = (
            [as_action(action, workspace.world) for action in actions or ()]
            for actions in (found.tested, found.sooner, found.probe)
        )
        # A cache in the world model can hide a guess from the search, but not from a new trace.
        if self._wins(tested) and trace(workspace, tested, self._seconds) == _NO_GUESS:
            if len(tested) <= len(plan):
                return _NO_GUESS | {"plan": _written(tested), "ends_dead": False}
            changes["tested_plan"] = _written(tested)
        if self._wins(sooner):
            changes |= _NO_GUESS | trace(workspace, sooner, self._seconds)
            changes |= {"plan": _written(sooner), "ends_dead": False}
        if probe:
            changes["probe"] = {"plan": _written(probe), "question": question}
        return changes

    @contextmanager
    def _guessing(self) -> Iterator[tuple[Problem, GuessingStep]]:
        workspace = self._workspace
        if _learned_rules(workspace):
            known, hopeful = workspace.problem(self._goal), planning_problem(workspace, self._goal)

            def step(state: State, action: Action) -> tuple[State, Guesses]:
                if isinstance(after := known.step(state, action), UntriedContact):
                    return hopeful.step(state, action), frozenset([after])
                return after, frozenset()

            yield known, step
            return
        with guessing(workspace.backtester, workspace.history) as (model, state, traced_step):
            problem = problem_of(model, state, workspace.history[-1])
            goal = self._goal
            yield aimed(problem, expression(model, goal)) if goal else problem, traced_step

    def _wins(self, plan: list[Action]) -> bool:
        problem = planning_problem(self._workspace, self._goal)
        model = self._workspace.backtester.believed()[0].model
        return reaches(problem, plan) and not model.is_dead(problem.after(plan))


def _learned_rules(workspace: Workspace) -> LearnedRules | None:
    """The learned rules, if they are the whole world model."""
    backtester = workspace.backtester
    return backtester.believed()[0].model.rules() if backtester.program.only_learned else None


def _last_contact(problem: Problem, rules: LearnedRules, plan: Sequence[Action]) -> list[Message]:
    """The learned rules make no guess, but a plan on them may end in one."""
    if plan and isinstance(contact := problem.after(plan), UntriedContact):
        _, cell = entering(rules, problem.after(plan[:-1]), plan[-1], contact)
        return [{"move": len(plan), "letter": contact.letter, "cell": list(cell)}]
    return []


def _first_guess(traced: Message) -> str:
    branch, touches = traced["untested"], traced["first_touches"]
    if touches and not (branch and branch["step"] < touches[0]["move"]):
        return f"It is not known yet what happens on touching {touches[0]['letter']!r}."
    return f"It is not known yet whether the rule at line {branch['line']} is right."


def _written(plan: Sequence[Action]) -> list[str]:
    return [str(action) for action in plan]
