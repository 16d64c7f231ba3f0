"""Takes a board afresh from the frame, after a step that was not predicted."""

from worldmodel.board.board import Board
from worldmodel.board.layout import NOTHING


def with_memory(fresh: Board, earlier: Board) -> Board:
    """Tell a board that was just read what no frame shows: what lies under things, and its start.

    Where a letter has changed, what it now covers is only a guess, and no frame is held to that.
    """
    new, old = fresh._layout, earlier._layout
    new.first = old.first or old
    if new.on_grid and new.frame.shape == old.frame.shape:
        movers = new.seen.looks.floors
        for cell, stack in new.stacks.items():
            was = earlier._stack(cell)
            if len(stack) > 1:
                continue
            if was[-1:] == stack:
                if was != stack:
                    new.restack(cell, was)
                if cell in old.uncovered:
                    new.uncovered[cell] = old.uncovered[cell]
                elif cell in old.guesses:
                    new.guesses[cell] = old.guesses[cell]
            else:
                top = earlier[cell]
                beneath = earlier.under(cell) if top in movers else top
                if beneath not in (stack, NOTHING):
                    new.guesses[cell] = beneath
    return Board(new, turned=earlier._turned)
