"""Finds the avatar: the thing whose moves follow the actions."""

from collections import Counter

from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.rules.change import Change

# Where more letters than this move at once, none of them stands out.
_MOST_MOVERS = 4


class AvatarFinder:
    def __init__(self) -> None:
        self.scores = Counter[str]()
        self._ways: dict[str, dict[object, object]] = {}
        self._turns: dict[str, dict[object, object]] = {}

    def see(self, change: Change) -> list[str]:
        """The letters that moved, the likeliest first."""
        movers = _movers(change) if change.on_grid else {}
        for letter, (at, way) in movers.items():
            self.scores[letter] += 1 if self._follows(change, letter, at, way) else -1

        def likelihood(letter: str) -> tuple[int, ...]:
            # What pushes is behind what is pushed.
            at, way = movers[letter]
            return -self.scores[letter], at.x * way.x + at.y * way.y, change.counts[letter]

        return sorted(movers, key=likelihood)

    def _follows(self, change: Change, letter: str, at: Cell, way: Cell) -> bool:
        click = change.before.cell(change.action)
        if click and _sign(click - at) == way:
            return True
        control = change.before[click] if click else change.action.id
        facing = change.before.facing_of(at)
        turn = next((n for n in range(4) if facing and facing.turned(n) == way), None)
        steered = turn is not None and _agrees(self._turns.setdefault(letter, {}), control, turn)
        return _agrees(self._ways.setdefault(letter, {}), control, way) or steered


def _agrees(seen: dict[object, object], control: object, move: object) -> bool:
    """Whether a control makes its usual move, which is no other's."""
    if control not in seen and move not in seen.values():
        seen[control] = move
    return seen.get(control) == move


def _movers(change: Change) -> dict[str, tuple[Cell, Cell]]:
    """Each letter that moved in a line, with a cell that it left and its way."""
    left: dict[str, list[Cell]] = {}
    came: dict[str, list[Cell]] = {}
    for cell in change.cells:
        left.setdefault(change.before[cell], []).append(cell)
        came.setdefault(change.after[cell], []).append(cell)
    floor = max([*left, *came], key=lambda letter: change.counts[letter], default="")
    new = [cells[0] for k, cells in came.items() if len(cells) == 1 and not change.counts[k]]
    movers = {}
    for letter, cells in left.items():
        ends = came.get(letter, [])
        # A thing may show a new letter when it faces a new way.
        if not ends and change.counts[letter] == 1 and change.after[cells[0]] == floor:
            ends = [cell for cell in new if cell - cells[0] in MOVES.values()]
        way = _sign(sum(ends, Cell(0, 0)) - sum(cells, Cell(0, 0)))
        if letter != floor and len(ends) == len(cells) and way in MOVES.values():
            movers[letter] = cells[0], way
    return movers if len(movers) <= _MOST_MOVERS else {}


def _sign(gap: Cell) -> Cell:
    return Cell((gap.x > 0) - (gap.x < 0), (gap.y > 0) - (gap.y < 0))
