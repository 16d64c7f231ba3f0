"""A puzzle as its `.pwp` file gives it, and what a move does there."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from events.worlds import LONGEST_SIDE

type Cells = frozenset[tuple[int, int]]
# The cells of each piece, by its name in the file. The agent is the piece "A".
type Pieces = dict[str, Cells]

MOVES = {"L": (-1, 0), "R": (1, 0), "U": (0, -1), "D": (0, 1)}
_PART = re.compile(r"A|AW|W|[MG]\w*")


@dataclass(frozen=True)
class Puzzle:
    """A wall surrounds the file's table. `goals` goes by the name of the piece that it is for."""

    width: int
    height: int
    walls: Cells
    agent_walls: Cells
    goals: Pieces
    start: Pieces

    @classmethod
    def read(cls, text: str) -> Self:
        """Raise ValueError with the reason if the text is no puzzle."""
        rows = [line.split() for line in text.upper().splitlines() if line.strip()]
        width, height = max(map(len, rows), default=0) + 2, len(rows) + 2
        if max(width, height) > LONGEST_SIDE:
            raise ValueError(f"a puzzle has {LONGEST_SIDE - 2} rows and columns at most")
        found = defaultdict[str, set[tuple[int, int]]](set)
        for y, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise ValueError(f"row {y} has {len(row)} cells, and the first has {len(rows[0])}")
            for x, cell in enumerate(row, 1):
                for part in () if cell == "." else cell.split("+"):
                    if not _PART.fullmatch(part):
                        raise ValueError(f"row {y} has {part[:20]!r}, which is no part of a puzzle")
                    found[part].add((x, y))
        found["W"] |= {(x, y) for x in range(width) for y in (0, height - 1)}
        found["W"] |= {(x, y) for x in (0, width - 1) for y in range(height)}
        parts = {name: frozenset(cells) for name, cells in found.items()}
        walls, agent_walls = parts.pop("W"), parts.pop("AW", frozenset())
        goals = {f"M{name[1:]}": parts.pop(name) for name in list(parts) if name[0] == "G"}
        if "A" not in parts or not goals:
            raise ValueError("a puzzle needs an agent, A, and a goal, such as G1")
        if lacking := goals.keys() - parts.keys():
            raise ValueError(f"there is a goal for {min(lacking)}, and no such piece")
        return cls(width, height, walls, agent_walls, goals, parts)

    def moved(self, pieces: Pieces, move: str) -> Pieces:
        """A push passes along a chain of pieces, and nothing moves if any of them is blocked."""
        dx, dy = MOVES[move]
        pushed, waiting = dict[str, Cells](), ["A"]
        while waiting:
            name = waiting.pop()
            cells = pushed[name] = frozenset((x + dx, y + dy) for x, y in pieces[name])
            if cells & self.walls or (name == "A" and cells & self.agent_walls):
                return pieces
            waiting += [other for other in pieces if other not in pushed and cells & pieces[other]]
        return pieces | pushed

    def is_solved(self, pieces: Pieces) -> bool:
        return all(_corner(pieces[name]) == _corner(goal) for name, goal in self.goals.items())

    def is_solved_by(self, plan: Iterable[str]) -> bool:
        pieces = self.start
        for move in plan:
            pieces = self.moved(pieces, move)
        return self.is_solved(pieces)


def _corner(cells: Cells) -> tuple[int, int]:
    return min(x for x, _ in cells), min(y for _, y in cells)
