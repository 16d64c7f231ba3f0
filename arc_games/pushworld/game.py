"""A puzzle in play. Its grid tells what the benchmark's picture tells, and by the same colours.

The picture shows where one piece ends and the next begins, so each piece has a letter. It shows a
goal's outline over a piece, so the letter is a capital there. It does not show whose goal it is.
"""

from collections import Counter

import numpy as np

from arc_games.protocols import Observation
from arc_games.pushworld.rules import MOVES, Puzzle
from events.actions import RESET_ID, Action
from events.worlds import Metric, Symbol, World

_LETTERS = "abcdefghijklmnopqrstuvwxyz" + "".join(map(chr, range(0x430, 0x450)))
_MARKS = "123456789!$&<>?^~"
_FLOOR, _WALL, _AGENT_WALL, _OVERLAP = range(4)
_GROUND = (
    Symbol(".", "#FFFFFF", "white"),
    Symbol("#", "#0A0A0A", "black"),
    Symbol("=", "#FAC71E", "yellow"),
    Symbol("*", "#FF8080", "outlines that overlap"),
)


class PushGame:
    def __init__(self, puzzle: Puzzle) -> None:
        if len(puzzle.start) - 1 > len(_LETTERS) or len(puzzle.goals) > len(_MARKS):
            raise ValueError(f"a puzzle has {len(_LETTERS)} pieces and {len(_MARKS)} goals at most")
        self._puzzle, self._pieces, self._symbols = puzzle, puzzle.start, list(_GROUND)
        self._ground = np.full((puzzle.height, puzzle.width), _FLOOR, np.int16)
        for cells, value in ((puzzle.agent_walls, _AGENT_WALL), (puzzle.walls, _WALL)):
            for x, y in cells:
                self._ground[y, x] = value
        self._outlines = Counter(cell for goal in puzzle.goals.values() for cell in goal)
        for mark, goal in zip(_MARKS, puzzle.goals.values(), strict=False):
            value = self._add(Symbol(mark, "#FFC8C8", "red outline"))
            for x, y in goal:
                self._ground[y, x] = value if self._outlines[x, y] == 1 else _OVERLAP
        self._values = {"A": self._add_piece("@+", "green", "#00DC00", "#6E8C00")}
        others = (name for name in puzzle.start if name != "A")
        for index, (letter, name) in enumerate(zip(_LETTERS, others, strict=False)):
            # Shades keep pieces that touch apart in an image.
            shade = f"{index % 4 * 24:02X}"
            red = ("red", f"#DC{shade}{shade}", f"#8C{shade}{shade}")
            blue = ("blue", f"#{shade}9BFF", f"#{shade}50B4")
            look = red if name in puzzle.goals else blue
            self._values[name] = self._add_piece(letter + letter.upper(), *look)

    def world(self, metric: Metric) -> World:
        actions = ("left", "right", "up", "down")
        return World(actions, symbols=tuple(self._symbols), reset="level", metric=metric)

    def opening(self) -> Observation:
        grid = self._ground.copy()
        for name, cells in self._pieces.items():
            for x, y in cells:
                grid[y, x] = self._values[name] + ((x, y) in self._outlines)
        solved = self._puzzle.is_solved(self._pieces)
        return Observation(grid, state="WIN" if solved else "NOT_FINISHED")

    def act(self, action: Action) -> Observation:
        if action.id == RESET_ID:
            self._pieces = self._puzzle.start
        else:
            self._pieces = self._puzzle.moved(self._pieces, list(MOVES)[action.id - 1])
        return self.opening()

    def _add_piece(self, glyphs: str, name: str, colour: str, outlined: str) -> int:
        value = self._add(Symbol(glyphs[0], colour, name))
        self._add(Symbol(glyphs[1], outlined, f"{glyphs[0]} inside an outline"))
        return value

    def _add(self, symbol: Symbol) -> int:
        self._symbols.append(symbol)
        return len(self._symbols) - 1
