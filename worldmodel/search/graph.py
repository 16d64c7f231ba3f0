"""The states and edges that the guided searches of one process share.

Running the world model is what takes the time, so each edge is computed once and then looked up.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from math import inf
from time import monotonic
from typing import Any

from events.actions import Action
from worldmodel.board.rules import Unknown
from worldmodel.contract import State
from worldmodel.faults import Errors
from worldmodel.keys import StateKey
from worldmodel.parts import named_parts
from worldmodel.search.clicks import MANY_CLICKS, ClickGroups, is_click
from worldmodel.search.facts import Facts, FactSet
from worldmodel.search.problem import Budget, Pausable, Problem, note

START, GOAL, NOWHERE = 0, -1, -2
# A node, and the path to its parent.
Path = tuple[int, "Path | None"]
_CONFIRMATIONS = 4
# Beyond the first states, trying every click may take this share of the edges.
_SHARE_FOR_ALL_CLICKS, _SHARE_FOR_NEW_FACTS = 0.1, 0.5


class Graph:
    def __init__(self, problem: Problem, clocks: Sequence[Any] = ()) -> None:
        self.problem, self.errors = problem, Errors()
        self.states: list[State] = [problem.start]
        self.children: list[tuple[int, ...] | None] = [None]
        self._actions: list[tuple[Action, ...]] = [()]
        self._nodes: dict[Hashable, int] = {problem.key(problem.start): START}
        self._depths = [0]
        # `deepest` is the depth at which the deepest state was first reached.
        self.edges = self.unknown_edges = self.deepest = 0
        self.deadline, self.edge_limit = inf, inf
        self._clocks, self._freeze = clocks, StateKey(problem.start)
        # Gives a value that is equal for nodes whose states differ only in their clocks.
        self.situation: Callable[[int], Hashable] = cache(self._without_clocks) if clocks else int
        self._facts = Facts(content(problem, problem.start), clocks)
        self._estimates: list[dict[int, float]] = []
        self.own_estimate = self.estimator(problem.heuristic or (lambda state: 0))
        self.clicks: ClickGroups | None = ClickGroups()
        self.skipped_clicks = self._all_click_edges = self._facts_with_all_clicks = 0

    def allow(self, budget: Budget) -> None:
        self.deadline, self.edge_limit = budget.deadline, self.edges + budget.edges

    def is_spent(self) -> bool:
        return self.edges >= self.edge_limit or monotonic() >= self.deadline

    def facts(self, node: int) -> FactSet:
        return self._facts(content(self.problem, self.states[node]))

    def estimator(self, estimate: Callable[[State], float]) -> Callable[[int], float]:
        """Return `estimate` as a function of the node, computed once for each."""
        known: dict[int, float] = {}
        self._estimates.append(known)

        def of_node(node: int) -> float:
            if (value := known.get(node)) is None:
                try:
                    value = float(estimate(self.states[node]))
                except BaseException as error:
                    note(self.errors, error)
                    value = inf
                known[node] = value
            return value

        return of_node

    def most_promising(self) -> list[int]:
        """Return the node with the lowest value under each estimate."""
        return [min(known, key=known.__getitem__) for known in self._estimates if known]

    def expand(self, node: int) -> Pausable[tuple[int, ...]]:
        """Return the distinct states one action away, or GOAL alone if that is one of them."""
        if (known := self.children[node]) is not None:
            return known
        state = self.states[node]
        try:
            offered: Sequence[Action] = tuple(self.problem.actions(state))
        except BaseException as error:
            note(self.errors, error)
            offered = ()
        groups = (
            self.clicks
            if len(offered) >= MANY_CLICKS and is_click(offered[MANY_CLICKS // 2])
            else None
        )
        if groups and not self._tries_all_clicks(node, groups, len(offered)):
            distinct = groups.distinct(tuple(offered))
            self.skipped_clicks += len(offered) - len(distinct)
            offered, groups = distinct, None
        outcomes: list[int] = []
        for action in offered:
            while self.is_spent():
                yield
            outcomes.append(child := self._follow(node, state, action))
            if child == GOAL:
                self.children[node], self._actions[node] = (GOAL,), (action,)
                return (GOAL,)
        if groups:
            groups.learn(offered, outcomes)
        firsts: dict[int, Action] = {}
        for child, action in zip(outcomes, offered, strict=True):
            if child != node and child != NOWHERE:
                firsts.setdefault(child, action)
        self._actions[node] = tuple(firsts.values())
        children = self.children[node] = tuple(firsts)
        return children

    def plan(self, path: Path) -> list[Action]:
        """Return the actions along a path."""
        plan = []
        node, before = path
        while before:
            parent = before[0]
            plan.append(self._actions[parent][(self.children[parent] or ()).index(node)])
            node, before = before
        return plan[::-1]

    def after(self, node: int, action: Action) -> Pausable[int]:
        """Return where one action leads: a node, GOAL or NOWHERE."""
        if (children := self.children[node]) and action in self._actions[node]:
            return children[self._actions[node].index(action)]
        while self.is_spent():
            yield
        return self._follow(node, self.states[node], action)

    def _without_clocks(self, node: int) -> Hashable:
        inside = named_parts(content(self.problem, self.states[node]))
        return self._freeze([part for name, part in inside.items() if name not in self._clocks])

    def _follow(self, node: int, state: State, action: Action) -> int:
        problem = self.problem
        self.edges += 1
        try:
            after = problem.step(state, action)
            if after is state:
                return node
            if isinstance(after, Unknown):
                self.unknown_edges += 1
                return NOWHERE
            if problem.whole_key and (known := self._nodes.get(key := problem.key(after))):
                return known
            if problem.is_goal(after):
                return GOAL
            if problem.is_dead(after):
                return NOWHERE
            child = self._nodes.setdefault(
                key if problem.whole_key else problem.key(after), len(self.states)
            )
        except BaseException as error:
            note(self.errors, error)
            return NOWHERE
        if child == len(self.states):
            self.states.append(after)
            self.children.append(None)
            self._actions.append(())
            self._depths.append(depth := self._depths[node] + 1)
            self.deepest = max(self.deepest, depth)
        return child

    def _tries_all_clicks(self, node: int, groups: ClickGroups, count: int) -> bool:
        """A click may come to life later, most likely in a state that shows a new fact."""
        bits = self._facts_with_all_clicks | self.facts(node)[1]
        is_new = bits != self._facts_with_all_clicks
        share = _SHARE_FOR_NEW_FACTS if is_new else _SHARE_FOR_ALL_CLICKS
        if groups.confirmations >= _CONFIRMATIONS and self._all_click_edges > share * self.edges:
            return False
        self._facts_with_all_clicks = bits
        self._all_click_edges += count
        return True


def content(problem: Problem, state: State) -> Any:
    """Return what matters in a state: the world model's own key, if that has parts to look at."""
    if problem.whole_key:
        return state
    key = problem.key(state)
    return key if isinstance(key, tuple | frozenset | bytes) else state
