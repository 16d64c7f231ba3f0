"""Which letters a world model's moving things run into."""

from collections.abc import Collection, Iterator, Sequence

from events.actions import Action
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.layout import NOTHING
from worldmodel.board.rules import Unknown
from worldmodel.contract import State, WorldModel
from worldmodel.faults import Json


def touched(before: State, after: State) -> dict[str, Cell]:
    """The letters onto which a step moved another, each with a cell. Other states have none."""
    if not isinstance(before, Board) or not isinstance(after, Board):
        return {}
    cells = sorted(c for c in before.changes | after.changes if before[c] != after[c])
    left = {before[cell] for cell in cells} - {NOTHING}
    return {
        before[cell]: cell
        for cell in cells
        if before[cell] in left
        and after[cell] in left
        and len(after._stack(cell)) >= len(before._stack(cell))
    }


def first_touches(
    model: WorldModel, state: State, plan: Sequence[Action], known: Collection[str]
) -> Iterator[Json]:
    """Where a plan first touches each letter that is not `known`."""
    told = set(known)
    for move, action in enumerate(plan if isinstance(state, Board) else (), 1):
        before, state = state, model.step(state, action)
        if isinstance(state, Unknown):
            return
        for letter, cell in touched(before, state).items():
            if letter not in told:
                told.add(letter)
                yield {"move": move, "letter": letter, "cell": list(cell)}
