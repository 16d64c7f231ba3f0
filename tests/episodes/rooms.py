"""Small worlds of text, each with one thing that the learned rules must cope with."""

import random

from arc_schema import GameInfo, Observation, World

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
WORLD = World(actions=(*WAYS, "wait", "poke"), positional=("poke",), reset="level")
ROOMS = "tests.episodes.rooms:Rooms"
# G wins, ~ kills, and O swallows the walker. D gives way to each third knock, and ? by chance.
# In the last row of "moth", an m flits about at random.
MAPS = {
    "hall": ["@......G"],
    "lava": ["@....~.G", "........"],
    "fork": ["@....~.G", "..~....."],
    "hole": ["@...O..G"],
    "knock": ["@..D.D.D.D.D.D..G"],
    "dice": ["@..?.?.?.?.?.?.?.?.?.?.?.?..G"],
    "moth": ["@..................D...G", "#" * 24, "." * 24],
    "timed": ["@......G"],
}


class Room:
    def __init__(self, name):
        rows = MAPS[name]
        wall = "#" * (len(rows[0]) + 2)
        self.first = [wall, *(f"#{row}#" for row in rows), wall]
        self.limit, self.dice = 5 if name == "timed" else None, random.Random(0)
        self.moth = 9 if name == "moth" else None
        self.restart()

    def restart(self):
        self.rows = [list(row.replace("@", ".")) for row in self.first]
        self.place, self.knocks, self.steps = (1, 1), 0, 0

    def opening(self):
        rows, (x, y) = [[*row] for row in self.rows], self.place
        state = {"G": "WIN", "~": "GAME_OVER"}.get(rows[y][x], "NOT_FINISHED")
        rows[y][x] = "O" if rows[y][x] == "O" else "@"
        if self.moth:
            rows[3][self.moth] = "m"
        state = "OUT_OF_TIME" if self.steps == self.limit else state
        return Observation(["".join(row) for row in rows], state=state)

    def act(self, action):
        self.steps += 1
        if self.moth:
            self.moth = self.dice.choice([x for x in range(1, 25) if x != self.moth])
        (dx, dy), (x, y) = WAYS.get(WORLD.name_of(action.id), (0, 0)), self.place
        ahead = self.rows[y + dy][x + dx]
        self.knocks += ahead == "D"
        shut = {"#": True, "D": self.knocks % 3, "?": self.dice.random() < 0.5}.get(ahead)
        if action.id == 0:
            self.restart()
        elif not shut and self.rows[y][x] != "O":
            self.place = x + dx, y + dy
        return self.opening()


class Rooms:
    def games(self):
        return [GameInfo(game_id=name, world=WORLD) for name in MAPS]

    def start(self, game_id):
        return Room(game_id)
