"""Sums a board up without its places, since a goal is seldom about where things are."""

from collections import Counter
from typing import NamedTuple

from worldmodel.board.board import Board

# A letter with a greater share of the board is taken for wall or floor.
_SCENERY = 0.12


class Situation(NamedTuple):
    """What the avatar stands on, and how many more of each letter show than at the start."""

    floors: str
    gains: frozenset[tuple[str, int]]


class Census:
    """The letters of an attempt's first board."""

    def __init__(self, board: Board, avatar: str) -> None:
        start, self._avatar = board.start, avatar
        self._letters = {cell: start[cell] for cell in start.all()}
        self._counts = Counter(self._letters.values())

    def situation(self, board: Board) -> Situation:
        gains: dict[str, int] = {}
        floors = ""
        for cell in board.changes:
            old, new = self._letters.get(cell, " "), board[cell]
            if new in self._avatar:
                floors += board.under(cell)
            if new != old:
                gains[old], gains[new] = gains.get(old, 0) - 1, gains.get(new, 0) + 1
        return Situation("".join(sorted(floors)), frozenset(g for g in gains.items() if g[1]))

    def used_up(self, situation: Situation) -> float:
        """The sum of the shares that have gone of each letter, since many goals leave none."""
        return sum(-n / self._counts[k] for k, n in sorted(situation.gains) if n < 0 and k != " ")

    def is_scenery(self, letter: str) -> bool:
        return letter == " " or self._counts[letter] > _SCENERY * len(self._letters)

    def outline(self, situation: Situation) -> Situation:
        """The situation with only the letters that are all gone, or that are new."""
        whole = ((k, n > 0) for k, n in situation.gains if self._counts[k] in (0, -n))
        return Situation(situation.floors, frozenset(whole))
