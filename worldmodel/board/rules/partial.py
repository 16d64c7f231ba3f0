"""What the rules can still say of a step, when they know its moves but not all that follows."""

from dataclasses import dataclass
from typing import Any

from events.actions import Action
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.drawing import is_guess
from worldmodel.board.rules.mechanics import Mechanics, Moves


@dataclass(frozen=True)
class PartialPrediction:
    """Where the avatar is if the attempt goes on, and the rest of `board` but what is left open.

    Open are the `cells`, and any cell that has or gets one of the `letters`. With the letter "any",
    only the avatar's place is claimed. Its look and its facing never are.
    """

    board: Board
    avatar: str
    cells: frozenset[Cell]
    letters: frozenset[str]

    def differences(self, real: Board) -> list[str]:
        board, own = self.board, set(self.board.all(self.avatar))
        wrong = set(real.all(self.avatar)) - own
        wrong.update(cell for cell in own if real[cell] == board.under(cell))
        if "any" not in self.letters:
            known = {*board._layout.places, *map(board.__getitem__, board.changes)} - self.letters
            wrong.update(
                cell
                for cell in wrong_cells(board, real)
                if cell not in own and cell not in self.cells and board[cell] not in self.letters
                # A thing that is left open may take a new look as it moves.
                if real[cell] in known or not self.letters
            )
        return [f"{cell} is {real[cell]}, not {board[cell]}" for cell in sorted(wrong)]


def partial_prediction(known: Mechanics, board: Board, action: Action) -> PartialPrediction | None:
    events, moves, sketch = ["step"], Moves(), _Sketch(known)
    try:
        board = known.act(board, action, events, moves)
        if not moves or "dead" in board.values:
            return None
        board = sketch.settle(board, events, moves)
    except LookupError:
        return None
    return PartialPrediction(
        board, known.avatar, frozenset(sketch.cells), frozenset(sketch.letters)
    )


def wrong_cells(predicted: Board, real: Board) -> list[Cell]:
    """A floor that no frame had shown is not held against a prediction."""
    old, new = predicted._layout, real._layout
    cells = {cell for cell, _ in old.stacks.items() ^ new.stacks.items()}
    cells.update(predicted.changes, real.changes)
    wrong = (cell for cell in cells if predicted[cell] != real[cell])
    return sorted(cell for cell in wrong if not (old.on_grid and is_guess(predicted, cell)))


class _Sketch(Mechanics):
    """It leaves as it is, and notes, whatever the tables have no answer for."""

    def __init__(self, known: Mechanics) -> None:
        super().__init__(known.avatar, known.tables, known.counters)
        self.cells: set[Cell] = set()
        self.letters: set[str] = set()

    def ask(
        self, b: Board, topic: str, subject: Any, at: Cell | None = None, way: Cell | None = None
    ) -> Any:
        try:
            return super().ask(b, topic, subject, at, way)
        except LookupError:
            if topic.startswith("meet") and subject == "any":
                # A contact that may do anything may as well move the avatar.
                raise
            if at is None or topic == "leave":
                self.letters.add(subject)
                self.cells.update([at] if at else [])
            else:
                self.cells.add(at)
            return "same"
