"""Lets a world model hand steps to the learned rules.

The rules are fitted to the very history that a backtest goes through. So each step is handed to
them as they stood before it, and what a backtest counts for them is what they foretold.
"""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from events.actions import Action
from events.worlds import World
from worldmodel.abstaining import UNKNOWN
from worldmodel.board import Board, BoardReader
from worldmodel.board.reader import Tiles
from worldmodel.board.rules import LearnedRules, Learner
from worldmodel.contract import DecodedStep, State, WorldModel, as_action, never
from worldmodel.present import Present


class PastRules:
    """The learned rules after each step of one history. They outlast any edit of a world model."""

    def __init__(self, tiles: Tiles, world: World) -> None:
        self.reader, self.learner = BoardReader(tiles, world), Learner()
        self._rules: list[LearnedRules] = []
        self._since: list[int] = []
        self._counters: list[dict[str, Any] | None] = []

    def __len__(self) -> int:
        return len(self._counters)

    def learn(self, step: DecodedStep) -> None:
        self.reader.see(step)
        self.learner.read(self.reader)
        counters = None
        if (board := self.learner.board) is not None or self._rules:
            rules = self.learner.rules
            if self._rules and _content(rules) == _content(self._rules[-1]):
                self._rules[-1] = rules
            else:
                self._rules.append(rules)
                self._since.append(len(self))
            if board is not None:
                counters = {name: board.values[name] for name in rules.mechanics.counters}
        self._counters.append(counters or None)

    def after(self, position: int) -> tuple[LearnedRules | None, dict[str, Any]]:
        """The rules after a step, and the values of their hidden counters."""
        found = bisect_right(self._since, position)
        return self._rules[found - 1] if found else None, self._counters[position] or {}


def _content(rules: LearnedRules) -> object:
    return vars(rules.mechanics), rules.goals


def learned_function(present: Present) -> Callable[[Board, Any], State]:
    def learned(board: Board, action: Any) -> State:
        if not isinstance(board, Board):
            raise TypeError(f"learned takes a board, not a {type(board).__name__}")
        if present.rules is None:
            return UNKNOWN
        if not board.values.keys() >= present.counters.keys():
            board = board.set(
                **{k: v for k, v in present.counters.items() if k not in board.values}
            )
        action = action if isinstance(action, Action) else as_action(action, present.world)
        present.handed, after = True, present.rules.step(board, action)
        if isinstance(after, Board):
            return after
        present.gap = after
        return UNKNOWN

    return learned


def adapt(model: WorldModel, present: Present) -> WorldModel:
    """The rules' deaths count too, and their goal stands in for one that the model lacks."""

    def step(state: State, action: Action) -> State:
        present.handed, present.gap = False, None
        try:
            after = model.step(state, action)
        except (AttributeError, TypeError):
            # A program need not test what `learned` gave it, before it treats that as a board.
            if present.gap is None:
                raise
            after = UNKNOWN
        return present.gap or after if after is UNKNOWN else after

    def is_dead(state: State) -> Any:
        return (isinstance(state, Board) and LearnedRules.is_dead(state)) or model.is_dead(state)

    def clears(state: State) -> bool | None:
        return present.rules.clears(state) if present.rules and isinstance(state, Board) else None

    def is_candidate(state: State) -> bool:
        return bool(present.rules and isinstance(state, Board) and present.rules.is_goal(state))

    adapted = replace(model, step=step, is_dead=is_dead, rules=lambda: present.rules)
    if model.is_goal is not never:
        return adapted
    return replace(adapted, is_goal=clears, search_goal=is_candidate, goal_is_learned=True)
