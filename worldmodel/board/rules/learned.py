"""The rules as they stand after some history."""

from collections.abc import Collection

from events.actions import Action
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.rules.goals import CandidateGoal
from worldmodel.board.rules.mechanics import Mechanics, Moves, Question
from worldmodel.board.rules.partial import PartialPrediction, partial_prediction, wrong_cells
from worldmodel.board.rules.unknown import (
    Disputed,
    Unconfirmed,
    Unexplained,
    Unknown,
    UntriedAction,
    UntriedContact,
)


class LearnedRules:
    """It never changes, and can be pickled. Its methods are pure."""

    def __init__(
        self,
        mechanics: Mechanics,
        goals: tuple[CandidateGoal, ...],
        unexplained: Collection[Question],
        offers_parts: bool = True,
    ) -> None:
        self._offers_parts = offers_parts
        self.mechanics, self.goals, self._unexplained = mechanics, goals, unexplained

    def step(self, board: Board, action: Action) -> Board | Unknown:
        events = ["step"]
        moves: Moves = []
        after = board
        try:
            after = self.mechanics.act(board, action, events, moves)
            return after if self.is_dead(after) else self.mechanics.settle(after, events, moves)
        except LookupError as gap:
            # No frame shows what else happens on a winning step.
            return after if after is not board and self.is_goal(after) else self._unknown(*gap.args)

    def partly(self, board: Board, action: Action) -> PartialPrediction | None:
        """What can be said of a step that `step` leaves open. It is None if the moves are open."""
        return partial_prediction(self.mechanics, board, action) if self._offers_parts else None

    def withheld(self, whole: bool, parts: bool) -> "LearnedRules":
        """The same rules, without their whole predictions, or their partial ones, or both."""
        mechanics = old = self.mechanics
        if whole:
            tables = old.tables | {"step": old.tables.get("step", {}) | {"any": None}}
            mechanics = Mechanics(old.avatar, tables, old.counters)
        return LearnedRules(mechanics, self.goals, self._unexplained, not parts)

    def is_goal(self, board: Board) -> bool:
        """Whether the simplest candidate goal holds."""
        return bool(self.goals) and self.goals[0].holds(board)

    def clears(self, board: Board) -> bool | None:
        """What all the candidate goals say. It is None unless they agree, and fit two wins."""
        verdicts = {goal.holds(board) if goal.wins > 1 else None for goal in self.goals}
        return verdicts.pop() if len(verdicts) == 1 else None

    @staticmethod
    def is_dead(board: Board) -> bool:
        return "dead" in board.values

    def _unknown(self, topic: str, subject: object, answers: Collection[object] = ()) -> Unknown:
        question = Question(topic, subject)
        if sum(answer is not None for answer in answers) > 1:
            return Disputed(question)
        if question in self._unexplained:
            return Unexplained(question)
        if type(self.mechanics.tables.get(topic, {}).get(subject)) is not list:
            if topic == "meet":
                return UntriedContact(*question.subject)
            if topic == "key":
                return UntriedAction(key=question.subject)
            if topic == "click":
                return UntriedAction(letter=question.subject)
        return Unconfirmed(question)


def differences(predicted: Board, real: Board) -> list[str]:
    """Where a prediction is wrong. A floor that no frame had shown is not held against it."""
    wrong = wrong_cells(predicted, real)
    found = [f"{cell} is {real[cell]}, not {predicted[cell]}" for cell in wrong]
    for cell in predicted.all(predicted._turned) if not found else ():
        if not may_face(real, cell, predicted.facing_of(cell)):
            found.append(f"{real[cell]} at {cell} faces another way")
    return found


def may_face(board: Board, cell: Cell, way: Cell | None) -> bool:
    """A thing that is the same after a half turn faces two ways."""
    look = None if cell in board.changes else board._layout.reading.get(cell)
    return way == board.facing_of(cell) or (look is not None and look.may_face(way))
