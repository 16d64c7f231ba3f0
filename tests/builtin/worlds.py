"""Environments that builtin was not written for: disguised bundled games, and tiny new ones."""

from dataclasses import replace

import numpy as np

from arc_games.arc.toolkit import ToolkitGame
from arc_games.catalogue import local_games
from arc_games.protocols import Observation, Refusal
from events.actions import RESET, Action
from events.values import GameInfo
from events.worlds import Symbol, World

RECOLOURED = np.array([(colour * 7 + 3) % 16 for colour in range(16)])
REWIRED = {1: 4, 2: 1, 3: 2, 4: 3}


class Disguise:
    """A game in other colours, mirrored about the other diagonal, with its keys rewired."""

    def __init__(self, game):
        self.game = game

    def opening(self):
        return self.shown(self.game.opening())

    def act(self, action):
        if action.x is None:
            return self.shown(self.game.act(Action(REWIRED.get(action.id, action.id))))
        return self.shown(self.game.act(Action(6, 63 - action.y, 63 - action.x)))

    def shown(self, seen):
        frames = np.array(seen.frames)[:, ::-1, ::-1].swapaxes(1, 2)
        return replace(seen, frames=RECOLOURED[frames])


class Disguised:
    def games(self):
        return [source.info for source in local_games(None).values()]

    def start(self, game_id):
        return Disguise(ToolkitGame(local_games(None)[game_id]))


class Tiny:
    """One level, with a budget whose bar shortens unevenly. Subclasses move and draw."""

    legal, budget = (1, 2, 3, 4), 50

    def __init__(self):
        self.restart()

    def restart(self):
        self.used, self.position = 0, self.start

    def opening(self):
        grid = np.zeros((64, 64), np.int8)
        grid[0, : round(64 * (1 - self.used / self.budget))] = 7
        self.draw(grid)
        won = self.position == self.goal
        state = "WIN" if won else "GAME_OVER" if self.used == self.budget else "NOT_FINISHED"
        return Observation(grid, int(won), state, self.legal, win_levels=1)

    def act(self, action):
        if action == RESET:
            self.restart()
        else:
            self.used += 1
            self.move(action)
        return self.opening()


class Field(Tiny):
    """A wide piece takes short steps, so there are no tiles. Its twin waits 29 steps away."""

    start, goal = (4, 6), (52, 45)

    def move(self, action):
        dx, dy = {1: (0, -3), 2: (0, 3), 3: (-3, 0), 4: (3, 0)}[action.id]
        x, y = self.position
        self.position = (min(max(x + dx, 1), 55), min(max(y + dy, 3), 57))

    def draw(self, grid):
        for colour, (x, y) in ((14, self.goal), (9, self.position)):
            grid[y : y + 5, x : x + 7] = colour


class Slider(Tiny):
    """Two buttons among 24 ornaments slide a mark towards another of its colour."""

    legal, budget, start, goal = (6,), 30, 10, 50

    def move(self, action):
        if 54 <= action.y < 58:
            shift = 4 * (40 <= action.x < 44) - 4 * (20 <= action.x < 24)
            self.position = min(max(self.position + shift, 2), 58)

    def draw(self, grid):
        for index in range(24):
            x, y = 3 + index % 12 * 5, 6 + index // 12 * 5
            grid[y : y + 3, x : x + 3] = 1 + index % 4
        grid[54:58, 20:24] = grid[54:58, 40:44] = 8
        grid[30:33, self.goal : self.goal + 2] = 11
        grid[35:38, self.position : self.position + 2] = 11


class Hopeless(Field):
    """Nothing wins, and it refuses every RESET that is not needed."""

    goal = (53, 46)

    def act(self, action):
        if action == RESET and self.used < self.budget:
            raise Refusal("not now")
        return super().act(action)


class Tinies:
    def games(self):
        return [GameInfo(game_id=name) for name in ("field", "slider", "hopeless")]

    def start(self, game_id):
        return {"field": Field, "slider": Slider, "hopeless": Hopeless}[game_id]()


class Corridor:
    """It grows a cell whenever its last one is poked. Eight of its nine actions do nothing."""

    length = 2

    def opening(self):
        grid = np.full((1, self.length), 40)
        grid[0, -1] = 199
        return Observation(grid, state="WIN" if self.length == 6 else "NOT_FINISHED")

    def act(self, action):
        self.length += action == Action(9, self.length - 1, 0)
        return self.opening()


class Corridors:
    def games(self):
        symbols = [Symbol(chr(0x100 + number)) for number in range(200)]
        world = World(
            actions=(*"abcdefg", "tap", "poke"), positional=("tap", "poke"), symbols=symbols
        )
        return [GameInfo(game_id="corridor", world=world)]

    def start(self, game_id):
        return Corridor()
