"""An exact world model of push-v1."""

from collections import namedtuple

import numpy as np

TILE, LEFT, TOP, COLUMNS, ROWS = 6, 5, 8, 9, 8
BACKGROUND = 5
MOVES = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
PICTURES = {
    "wall": "333333 333333 333333 333333 333333 333333",
    "floor": "000000 000000 000000 000000 000000 000000",
    "player": "00ff00 0ffff0 f5ff5f ffffff 0ffff0 0f00f0",
    "target": "000000 099990 090090 090090 099990 000000",
    "box": "cccccc cbbbbc cbccbc cbccbc cbbbbc cccccc",
    "placed box": "eeeeee ebbbbe ebeebe ebeebe ebbbbe eeeeee",
    "lava": "888888 8d88d8 888888 88d888 8888d8 888888",
}
PIXELS = {
    name: np.array([[int(digit, 16) for digit in line] for line in picture.split()])
    for name, picture in PICTURES.items()
}
PLACES = [(x, y) for y in range(ROWS) for x in range(COLUMNS)]

State = namedtuple("State", "player boxes lava targets walls")


def area(place):
    x, y = place
    return np.s_[TOP + y * TILE : TOP + (y + 1) * TILE, LEFT + x * TILE : LEFT + (x + 1) * TILE]


def ground(grid, level):
    def find(name):
        return frozenset(place for place in PLACES if (grid[area(place)] == PIXELS[name]).all())

    (player,) = find("player")
    placed = find("placed box")
    return State(player, find("box") | placed, find("lava"), find("target") | placed, find("wall"))


def step(state, action):
    dx, dy = MOVES[action.id]
    x, y = state.player
    ahead, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
    if ahead in state.walls:
        return state
    if ahead not in state.boxes:
        return state._replace(player=ahead)
    if beyond in state.walls or beyond in state.boxes:
        return state
    boxes = state.boxes - {ahead}
    if beyond in state.lava:
        return state._replace(player=ahead, boxes=boxes, lava=state.lava - {beyond})
    return state._replace(player=ahead, boxes=boxes | {beyond})


def render(state):
    grid = np.full((64, 64), BACKGROUND, dtype=np.int8)
    layers = {
        "floor": PLACES,
        "wall": state.walls,
        "lava": state.lava,
        "target": state.targets,
        "box": state.boxes,
        "placed box": state.boxes & state.targets,
        "player": [state.player],
    }
    for name, places in layers.items():
        for place in places:
            grid[area(place)] = PIXELS[name]
    return grid


def is_goal(state):
    return state.targets <= state.boxes


def is_dead(state):
    return state.player in state.lava
