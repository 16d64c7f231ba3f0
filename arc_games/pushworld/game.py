"""Puzzles in play, one for each level. The grid tells what the benchmark's picture tells.

The picture shows where one piece ends and the next begins, so each piece has a letter. It shows a
goal's outline over a piece, so the letter is a capital there. It does not show whose goal it is.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arc_games.protocols import Observation
from arc_games.pushworld.rules import MOVES, Puzzle
from events.actions import RESET_ID, Action
from events.values import GameState
from events.worlds import Metric, Symbol, World

_LETTERS = "abcdefghijklmnopqrstuvwxyz" + "".join(map(chr, range(0x430, 0x450)))
_MARKS = "123456789!$&<>?^~"
_TOO_MANY = f"a game has {len(_LETTERS)} pieces and {len(_MARKS)} goals at most"
_FLOOR, _WALL, _AGENT_WALL, _OVERLAP = range(4)
_GROUND = (
    Symbol(".", "#FFFFFF", "white"),
    Symbol("#", "#0A0A0A", "black"),
    Symbol("=", "#FAC71E", "yellow"),
    Symbol("*", "#FF8080", "outlines that overlap"),
)


class PushGame:
    """A symbol keeps its colour all game, so each level's nth red piece has the same letter."""

    def __init__(self, puzzles: Sequence[Puzzle]) -> None:
        self._puzzles, self._level, self._pieces = puzzles, 0, puzzles[0].start
        self._symbols, self._marks = list(_GROUND), list[int]()
        self._by_look: dict[tuple[str, int], int] = {}
        self._values = [self._declare(puzzle) for puzzle in puzzles]

    def world(self, metric: Metric) -> World:
        actions = ("left", "right", "up", "down")
        return World(actions, symbols=tuple(self._symbols), reset="level", metric=metric)

    def opening(self) -> Observation:
        levels = len(self._puzzles)
        while (solved := self._puzzle.is_solved(self._pieces)) and self._level + 1 < levels:
            self._level += 1
            self._pieces = self._puzzle.start
        state: GameState = "WIN" if solved else "NOT_FINISHED"
        return Observation(self._grid(), self._level + solved, state, win_levels=levels)

    def act(self, action: Action) -> Observation:
        if action.id == RESET_ID:
            self._pieces = self._puzzle.start
        else:
            self._pieces = self._puzzle.moved(self._pieces, list(MOVES)[action.id - 1])
        return self.opening()

    @property
    def _puzzle(self) -> Puzzle:
        return self._puzzles[self._level]

    def _grid(self) -> NDArray[np.int16]:
        puzzle = self._puzzle
        grid = np.full((puzzle.height, puzzle.width), _FLOOR, np.int16)
        for cells, value in ((puzzle.agent_walls, _AGENT_WALL), (puzzle.walls, _WALL)):
            for x, y in cells:
                grid[y, x] = value
        outlines = Counter(cell for goal in puzzle.goals.values() for cell in goal)
        for value, goal in zip(self._marks, puzzle.goals.values(), strict=False):
            for x, y in goal:
                grid[y, x] = value if outlines[x, y] == 1 else _OVERLAP
        for name, cells in self._pieces.items():
            for x, y in cells:
                grid[y, x] = self._values[self._level][name] + ((x, y) in outlines)
        return grid

    def _declare(self, puzzle: Puzzle) -> dict[str, int]:
        """Add the symbols that earlier levels lack, and return the value of each piece."""
        if len(puzzle.goals) > len(_MARKS):
            raise ValueError(_TOO_MANY)
        for mark in _MARKS[len(self._marks) : len(puzzle.goals)]:
            self._marks.append(self._add(Symbol(mark, "#FFC8C8", "red outline")))
        values, counts = {}, Counter[str]()
        for name in sorted(puzzle.start, key=lambda name: name != "A"):
            colour = "green" if name == "A" else "red" if name in puzzle.goals else "blue"
            counts[colour] += 1
            if (look := (colour, counts[colour])) not in self._by_look:
                self._by_look[look] = self._add_look(colour)
            values[name] = self._by_look[look]
        return values

    def _add_look(self, colour: str) -> int:
        if colour == "green":
            return self._add_piece("@+", colour, "#00DC00", "#6E8C00")
        if (index := len(self._by_look) - 1) == len(_LETTERS):
            raise ValueError(_TOO_MANY)
        # Shades keep pieces that touch apart in an image.
        shade, glyphs = f"{index % 4 * 24:02X}", _LETTERS[index] + _LETTERS[index].upper()
        if colour == "red":
            return self._add_piece(glyphs, colour, f"#DC{shade}{shade}", f"#8C{shade}{shade}")
        return self._add_piece(glyphs, colour, f"#{shade}9BFF", f"#{shade}50B4")

    def _add_piece(self, glyphs: str, name: str, colour: str, outlined: str) -> int:
        value = self._add(Symbol(glyphs[0], colour, name))
        self._add(Symbol(glyphs[1], outlined, f"{glyphs[0]} inside an outline"))
        return value

    def _add(self, symbol: Symbol) -> int:
        self._symbols.append(symbol)
        return len(self._symbols) - 1
