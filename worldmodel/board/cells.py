"""Positions on a board."""

from collections.abc import Iterable
from typing import Any, NamedTuple

_new = tuple.__new__


class Cell(NamedTuple):
    """A column and a row. Cells add, subtract and scale as vectors do."""

    x: int
    y: int

    def __add__(self, other: Any) -> "Cell":
        return _new(Cell, (self[0] + other[0], self[1] + other[1]))

    def __sub__(self, other: Any) -> "Cell":
        return _new(Cell, (self[0] - other[0], self[1] - other[1]))

    def __mul__(self, times: Any) -> "Cell":
        return _new(Cell, (self[0] * times, self[1] * times))

    def __radd__(self, other: Any) -> "Cell":
        return self.__add__(other)

    def __rmul__(self, times: Any) -> "Cell":
        return self.__mul__(times)

    def __neg__(self) -> "Cell":
        return self * -1

    def turned(self, quarters: int = 1) -> "Cell":
        """This vector, turned clockwise."""
        x, y = self
        return _new(Cell, ((x, y), (-y, x), (-x, -y), (y, -x))[quarters % 4])

    def __repr__(self) -> str:
        return f"[{self[0]},{self[1]}]"


# What keys 1 to 4 do in most games: up, down, left and right.
MOVES = {1: Cell(0, -1), 2: Cell(0, 1), 3: Cell(-1, 0), 4: Cell(1, 0)}


def connected(cells: Iterable[Cell]) -> list[list[Cell]]:
    """The groups of cells that are joined side to side."""
    left, groups = dict.fromkeys(cells), []
    while left:
        group = [next(iter(left))]
        del left[group[0]]
        for cell in group:
            for move in MOVES.values():
                if (near := cell + move) in left:
                    del left[near]
                    group.append(near)
        groups.append(sorted(group))
    return groups
