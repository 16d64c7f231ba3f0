"""A search as the player steers it: after a plan, through subgoals, with some pieces held still."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from events.actions import RESET_ID, Action, parse_action
from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.faults import ContractError, Json
from worldmodel.search.planning import LITTLE_PATIENCE, PATIENCE, PlanSearch, aimed
from worldmodel.search.problem import Budget, Problem
from worldmodel.search.workers import Cores

Goal = Callable[[State], object]
# Given the states before and after a step, the name of a held piece that changed, or nothing.
Moved = Callable[[State, State], str]
# A leg with no plan after its even share of the budget gets these shares of what is left.
_FURTHER_SHARES = (0.7, 1)


class SteeredSearch:
    """Is used as a `PlanSearch` is. `level` has the level's own goal, and `final` is the last leg.

    `begin` makes the search of a leg, given the number of actions before it.
    `holding` is given the state after the plan, in which the pieces are to stay where they are.
    """

    def __init__(
        self,
        level: Problem,
        final: Problem,
        begin: Callable[[Problem, Budget, int], PlanSearch],
        subgoals: Sequence[Goal] = (),
        holding: Callable[[State], Moved] | None = None,
        after: Sequence[Action] = (),
    ) -> None:
        self._level, self._begin, self._given = level, begin, len(after)
        self._plan, self._state = [*after], _end_of(level, after)
        self._legs = [*(_towards(level, goal) for goal in subgoals), final]
        if holding:
            moved = holding(self._state)
            _require_a_move(replace(level, start=self._state), moved)
            self._legs = [restricted(leg, moved) for leg in self._legs]
        self._reached = 0
        self._search: PlanSearch | None = None
        self._spent = {"edges": 0, "states": 0, "seconds": 0.0}
        self._last: Json = {}

    @property
    def can_go_on(self) -> bool:
        return bool(self._search and self._search.can_go_on)

    @property
    def memory(self) -> int:
        return self._search.memory if self._search else 0

    def close(self) -> None:
        if self._search:
            self._search.close()
        self._search = None

    def run(self, budget: Budget, cores: Cores, patience: float = PATIENCE) -> Json:
        """The report's counts cover all legs. The rest of it is about the last that ran."""
        most_edges = self._edges + budget.edges
        while legs_left := len(self._legs) - self._reached:
            leg, last = replace(self._legs[self._reached], start=self._state), legs_left == 1
            if leg.is_goal(leg.start) or (self._plan and self._level.is_goal(leg.start)):
                self._reached += 1
                continue
            for share in (1,) if last else (1 / legs_left, *_FURTHER_SHARES):
                part = replace(budget, edges=max(most_edges - self._edges, 1)).share(share)
                self._search = self._search or self._begin(leg, part, len(self._plan))
                self._last = self._search.run(part, cores, patience if last else LITTLE_PATIENCE)
                if self._last["outcome"] == "found" or not self.can_go_on:
                    break
            if self._last["outcome"] != "found":
                partial = self._plan if len(self._plan) > self._given else []
                return self._report(self._last | {"partial_plan": [*map(str, partial)]})
            plan, end = _without_refused(leg, self._last["plan"])
            if last:
                return self._found(self._last, self._plan + plan, end)
            self._plan, self._state, self._reached = self._plan + plan, end, self._reached + 1
            self._spent = {name: count + self._last[name] for name, count in self._spent.items()}
            self.close()
        if len(self._plan) == self._given:
            where = "at the end of that plan" if self._given else "in the present state"
            raise ContractError(f"that goal holds already, {where}")
        settled = dict.fromkeys(self._spent, 0) | {"stopped": "", "improving": False}
        return self._found(self._last | settled, self._plan, self._state)

    @property
    def _edges(self) -> float:
        return self._spent["edges"] + (self._last["edges"] if self._search else 0)

    def _found(self, report: Json, plan: list[Action], end: State) -> Json:
        return self._report(report | {"plan": [*map(str, plan)], "end": end})

    def _report(self, report: Json) -> Json:
        """What a leg has proved does not hold for the whole game."""
        counts = {name: count + report[name] for name, count in self._spent.items()}
        unproved = {"shortest": False, "shortest_if": "", "lower_bound": 0, "shortened_from": None}
        subgoals = len(self._legs) - 1
        legs = {"subgoals": subgoals, "subgoals_reached": min(self._reached, subgoals)}
        return report | counts | unproved | legs | {"steered": True}


def restricted(problem: Problem, moved: Moved) -> Problem:
    """Return the same world, in which a step that would move a held piece does nothing."""
    free = problem.step

    def step(state: State, action: Action) -> State:
        if (after := free(state, action)) is state or isinstance(after, Unknown):
            return after
        return state if moved(state, after) else after

    return replace(problem, step=step)


def _require_a_move(problem: Problem, moved: Moved) -> None:
    """It is easy to forget the piece that pushes, or a count that changes with every step."""
    start, held = problem.start, ""
    for action in problem.actions(start):
        if isinstance(after := problem.step(start, action), Unknown):
            continue
        if name := moved(start, after):
            held = held or name
        elif problem.key(after) != problem.key(start):
            return
    if held:
        raise ContractError(f"movable: no first move is left, unless {held} is named too")


def _towards(level: Problem, goal: Goal) -> Problem:
    def alive_at(state: State) -> object:
        return goal(state) and (not level.is_dead(state) or level.is_goal(state))

    # Guidance is derived from the subgoal's own source.
    alive_at.__wrapped__ = getattr(goal, "__wrapped__", goal)  # type: ignore[attr-defined]
    return aimed(level, alive_at)


def _end_of(level: Problem, plan: Sequence[Action]) -> State:
    state = level.start
    for move, action in enumerate(plan, 1):
        if action.id == RESET_ID or isinstance(state := level.step(state, action), Unknown):
            raise ContractError(f"after: the outcome of move {move} of that plan is not known")
        if level.ends(state):
            ending = "clears the level" if level.is_goal(state) else "is fatal"
            raise ContractError(f"after: move {move} of that plan {ending}")
    return state


def _without_refused(leg: Problem, written: Sequence[str]) -> tuple[list[Action], State]:
    """A step that the restriction turned into nothing would move a piece in the real game."""
    state, plan = leg.start, []
    for action in map(parse_action, written):
        before, state = state, leg.step(state, action)
        plan += [action] * (state is not before)
    return plan, state
