"""Lets a plan on learned rules end in an untried contact, on the guess that the mover gets in.

The place that a player wants to reach is most often one that nothing has reached before.
"""

from contextlib import suppress
from dataclasses import replace

from events.actions import Action
from worldmodel.board import Board, Cell
from worldmodel.board.rules import LearnedRules, UntriedContact
from worldmodel.board.rules.mechanics import Mechanics, Moves
from worldmodel.contract import State
from worldmodel.search.problem import Problem


def hoping(problem: Problem, rules: LearnedRules) -> Problem:
    """Return the same world, in which that guess is made wherever it would reach the goal."""

    def step(board: Board, action: Action) -> State:
        if isinstance(after := problem.step(board, action), UntriedContact):
            with suppress(LookupError):
                guessed, _ = entering(rules, board, action, after)
                return guessed if problem.is_goal(guessed) else after
        return after

    return replace(problem, step=step)


def entering(
    rules: LearnedRules, board: Board, action: Action, contact: UntriedContact
) -> tuple[Board, Cell]:
    """The board on that guess, and the cell entered. It raises LookupError at a further gap."""
    known, moves = rules.mechanics, Moves()
    tables = {topic: table for topic, table in known.tables.items() if topic != "carry"}
    tables["meet"] = tables.get("meet", {}) | {contact.mover + contact.letter: "enter"}
    after = Mechanics(known.avatar, tables, known.counters).act(board, action, ["step"], moves)
    return after, {board[end]: end for _, end, _ in moves}[contact.letter]
