"""An exact world model of maze-v1."""

from collections import namedtuple

import numpy as np

BURN = 1

TILE, LEFT, SIDE = 5, 2, 12
BAR_ROWS, BAR_FULL, BAR_SPENT = slice(61, 63), 11, 3
BACKGROUND = 5
MOVES = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
PICTURES = {
    "wall": "44444 44444 44444 44444 44444",
    "floor": "11111 11111 11111 11111 11111",
    "player": "19991 99999 90909 99999 19991",
    "exit": "eeeee e111e e1e1e e111e eeeee",
    "refill": "11111 11b11 1bbb1 11b11 11111",
    "key": "11111 cc111 ccccc cc1c1 11111",
    "door": "ccccc cdddc cdcdc cdddc ccccc",
    "portal": "1fff1 f777f f7f7f f777f 1fff1",
}
PIXELS = {
    name: np.array([[int(digit, 16) for digit in line] for line in picture.split()])
    for name, picture in PICTURES.items()
}
PLACES = [(x, y) for y in range(SIDE) for x in range(SIDE)]

State = namedtuple("State", "player moves_left budget walls exits refills keys doors portals")


def area(place):
    x, y = place
    return np.s_[y * TILE : (y + 1) * TILE, LEFT + x * TILE : LEFT + (x + 1) * TILE]


def ground(grid, level):
    def find(name):
        return frozenset(place for place in PLACES if (grid[area(place)] == PIXELS[name]).all())

    (player,) = find("player")
    budget = int((grid[BAR_ROWS.start] == BAR_FULL).sum())
    pieces = map(find, ("wall", "exit", "refill", "key", "door", "portal"))
    return State(player, budget, budget, *pieces)


def step(state, action):
    dx, dy = MOVES[action.id]
    ahead = (state.player[0] + dx, state.player[1] + dy)
    state = state._replace(moves_left=max(state.moves_left - BURN, 0))
    if ahead in state.walls or ahead in state.doors:
        return state
    if ahead in state.refills:
        state = state._replace(moves_left=state.budget, refills=state.refills - {ahead})
    if ahead in state.keys:
        state = state._replace(keys=state.keys - {ahead}, doors=frozenset())
    if ahead in state.portals:
        (ahead,) = state.portals - {ahead}
    return state._replace(player=ahead)


def render(state):
    grid = np.full((64, 64), BACKGROUND, dtype=np.int8)
    layers = {
        "floor": PLACES,
        "wall": state.walls,
        "exit": state.exits,
        "refill": state.refills,
        "key": state.keys,
        "door": state.doors,
        "portal": state.portals,
        "player": [state.player],
    }
    for name, places in layers.items():
        for place in places:
            grid[area(place)] = PIXELS[name]
    grid[BAR_ROWS, LEFT : LEFT + state.budget] = BAR_SPENT
    grid[BAR_ROWS, LEFT : LEFT + state.moves_left] = BAR_FULL
    return grid


def is_goal(state):
    return state.player in state.exits


def is_dead(state):
    return state.moves_left == 0
