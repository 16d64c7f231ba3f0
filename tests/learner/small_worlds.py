"""Small worlds that are written as text, and a learner that plays them through a real reader."""

import random

import numpy as np

from events.actions import Action
from worldmodel.board import BoardReader, Cell
from worldmodel.board.rules import Learner, Unknown, differences
from worldmodel.contract import DecodedStep

TILE = 4
# These are not the keys that most games use.
KEYS = {"u": 3, "d": 5, "l": 2, "r": 1, "x": 4}
WAYS = {3: Cell(0, -1), 5: Cell(0, 1), 2: Cell(-1, 0), 1: Cell(1, 0)}
COLOURS = "#.@bcek+-~!Dox"
# The avatar of a world with a facing, which has a nose on top.
NOSED = np.array([[2, 15, 15, 2], [2, 2, 2, 2], [2, 2, 2, 2], [2, 2, 2, 2]])


class World:
    """`@` walks, `#` blocks, `b` and `c` are pushed, `k` is collected, `!` kills, and `e` wins."""

    facing = None

    def __init__(self, *rows):
        cells = {Cell(x, y): k for y, row in enumerate(rows, 1) for x, k in enumerate(row, 1)}
        self.ground = {cell: "." if k in "@bc" else k for cell, k in cells.items()}
        self.boxes = {cell: k for cell, k in cells.items() if k in "bc"}
        self.at = next((cell for cell, k in cells.items() if k == "@"), None)
        self.steps = 0

    def act(self, action):
        self.steps += 1
        if action.id in WAYS:
            self.walk(WAYS[action.id])

    def walk(self, way):
        moving = [self.at]
        for cell in moving:
            if self.blocks(cell + way):
                return False
            moving += [part for part in self.piece(cell + way) if part not in moving]
        self.boxes = {c + way if c in moving else c: k for c, k in self.boxes.items()}
        self.at += way
        self.enter(self.ground[self.at], way)
        return True

    def piece(self, cell):
        """All cells of `c` are one piece."""
        if self.boxes.get(cell) == "c":
            return [part for part, k in self.boxes.items() if k == "c"]
        return [cell] * (cell in self.boxes)

    def blocks(self, cell):
        return self.ground.get(cell, "#") in "#D+"

    def enter(self, letter, way):
        if letter == "k":
            self.ground[self.at] = "."

    def swap(self, one, other):
        self.ground = {c: {one: other, other: one}.get(k, k) for c, k in self.ground.items()}

    def won(self):
        return self.ground.get(self.at) == "e"

    def dead(self):
        return self.ground.get(self.at) == "!"

    def grid(self):
        tiles = np.zeros((16, 16), np.int8)
        for cell, k in (self.ground | self.boxes | ({self.at: "@"} if self.at else {})).items():
            tiles[cell.y, cell.x] = COLOURS.index(k)
        grid = tiles.repeat(TILE, 0).repeat(TILE, 1)
        if self.facing:
            turns = next(n for n in range(4) if Cell(0, -1).turned(n) == self.facing)
            x, y = self.at * TILE
            grid[y : y + TILE, x : x + TILE] = np.rot90(NOSED, -turns)
        return grid


class Play:
    """`verdicts` has, for each action, "right", "wrong" or the Unknown that the rules gave."""

    def __init__(self, *levels):
        self.world, *self._later = levels
        self.reader, self.learner = BoardReader((TILE, 0, 0)), Learner()
        self.history, self.verdicts, self._level = [], [], 0
        self._show(Action(0))

    def keys(self, keys):
        return [self.act(Action(KEYS[key])) for key in keys]

    def wander(self, steps, seed=0):
        return self.keys(random.Random(seed).choices("udlr", k=steps))

    def click(self, x, y):
        return self.act(Action(6, x * TILE, y * TILE))

    def restart(self, world):
        self.world = world
        self._show(Action(0))

    def predict(self, key):
        return self.learner.rules.step(self.learner.board, Action(KEYS[key]))

    def letter(self, symbol):
        pixels = np.full((TILE, TILE), COLOURS.index(symbol), np.int8)
        return self.reader.looks.known(pixels).letter

    def act(self, action):
        rules = self.learner.rules
        predicted = rules.step(self.learner.board, action)
        self.world.act(action)
        won, dead = self.world.won(), self.world.dead()
        if won:
            self.world, *self._later = self._later
            self._level += 1
        self._show(action, dead)
        if not isinstance(predicted, Unknown):
            if won or dead or rules.is_dead(predicted):
                right = rules.is_goal(predicted) if won else rules.is_dead(predicted) == dead
            else:
                right = not differences(predicted, self.reader.board())
            predicted = "right" if right else "wrong"
        self.verdicts.append(predicted)
        return predicted

    def _show(self, action, dead=False):
        self.history.append(DecodedStep(action, self.world.grid(), self._level, dead))
        self.reader.see(self.history[-1])
        self.learner.read(self.reader)
