"""One step of the history, as letters before and after."""

from collections import Counter
from typing import Any

from events.actions import Action
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.layout import NOTHING
from worldmodel.board.rules.mechanics import Question

# A letter with this many cells is taken for floor or wall.
_PLENTY = 8
# A change is a new scene if it is scattered over more cells than this, and over this share of the
# board or a great many cells.
_FEW, _SHARE, _MANY = 24, 0.15, 200
Tops = dict[Cell, str]


class Change:
    """`before` knows what lies under the things that have moved. `after` is as it was read."""

    def __init__(self, before: Board, action: Action, after: Board, old: Tops, new: Tops) -> None:
        self.before, self.action, self.after, self.old, self.new = before, action, after, old, new
        self.cells = sorted({cell for cell, _ in old.items() ^ new.items()})
        self.counts = Counter(old.values())
        # The priced answers to each question, which all the trials of this step share.
        self.options: dict[Question, list[tuple[float, Any]]] = {}
        self.on_grid = before._layout.on_grid
        # What the trials of this step have cost so far, in questions asked and cells looked at.
        self.work = 0

    @property
    def is_new_scene(self) -> bool:
        """Whether too much changed for local rules, as when a view scrolls or a door is passed."""
        changed = Counter(self.old.get(cell, NOTHING) for cell in self.cells)
        # A switch changes every cell of a letter, however many there are.
        scattered = sum(n for letter, n in changed.items() if n != self.counts[letter])
        return len(changed) > _FEW or scattered > min(max(_FEW, _SHARE * len(self.old)), _MANY)

    def plentiful(self, letter: str) -> bool:
        return letter == NOTHING or self.counts[letter] >= _PLENTY

    def leaps(self, letters: str) -> bool:
        """Whether a thing is now further than one step from where it was."""
        old, new = self.before.find(letters), self.after.find(letters)
        return bool(old and new and sum(map(abs, new - old)) > 1)

    def becoming(self, board: Board, cell: Cell) -> tuple[Any, ...]:
        """The edits that would make a cell of `board` right. An empty one removes its letter."""
        letter, real = board[cell], self.after[cell]
        if real == letter:
            return ("same",)
        hides_floor = len(board._stack(cell)) == 1 and not self.plentiful(letter)
        if real == board.under(cell) or (hides_floor and self.plentiful(real)):
            return "", real
        return (real,)


def tops(board: Board) -> Tops:
    found = {cell: stack[-1] for cell, stack in board._layout.stacks.items()}
    found |= {cell: board[cell] for cell in board.changes}
    return {cell: letter for cell, letter in found.items() if letter != NOTHING}


def mended(board: Board, change: Change, avatar: str) -> Board:
    """With the real letters on top and the real facings, and what is known to lie beneath."""
    stacks = {}
    for cell in sorted({*change.cells, *board.changes, *change.before.changes}):
        stack, real = board._stack(cell), change.after[cell]
        if stack[-1:] in avatar and real not in avatar:
            stack = stack[:-1]
        if not stack and cell not in board._layout.uncovered and change.on_grid:
            board._layout.uncovered[cell] = real
        if real in stack:
            stack = stack[: stack.rindex(real) + 1]
        elif real in avatar and stack[-1:] not in avatar:
            stack += real
        elif stack or real != board._layout.floor(cell):
            stack = stack[:-1] + real.strip(NOTHING)
        stacks[cell] = stack
    board = board._with(stacks)
    ways = {(cell, board[cell]): change.after.facing_of(cell) for cell in board.all(avatar)}
    return board._with_facings(ways)
