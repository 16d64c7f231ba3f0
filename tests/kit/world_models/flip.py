# ruff: noqa: F821
"""An exact world model of flip-v1."""

from collections import namedtuple

import numpy as np

PITCH, SIZE, LEFT, TOP, SIDE = 8, 7, 12, 12, 5
BACKGROUND, DARK, LIT, MARK = 5, 9, 11, 0
NEIGHBOURS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]

# `tiles` pairs each place with its mark's arms, which point at the neighbours that it flips.
State = namedtuple("State", "dark tiles")


def centre(place):
    return LEFT + place[0] * PITCH + SIZE // 2, TOP + place[1] * PITCH + SIZE // 2


def ground(grid, level):
    dark, tiles = set(), set()
    for place in np.ndindex(SIDE, SIDE):
        x, y = centre(place)
        colour = grid[y - SIZE // 2, x]
        if colour != BACKGROUND:
            arms = tuple((dx, dy) for dx, dy in NEIGHBOURS if grid[y + dy, x + dx] == MARK)
            tiles.add((place, arms))
        if colour == DARK:
            dark.add(place)
    return State(frozenset(dark), frozenset(tiles))


def step(state, action):
    tiles = dict(state.tiles)
    x, y = (action.x - LEFT) // PITCH, (action.y - TOP) // PITCH
    if (x, y) not in tiles:
        return state
    flipped = {(x, y)} | {(x + dx, y + dy) for dx, dy in tiles[x, y]}
    return state._replace(dark=state.dark ^ flipped.intersection(tiles))


def actions(state):
    return [Action(6, *centre(place)) for place, _ in sorted(state.tiles)]


def render(state):
    grid = np.full((64, 64), BACKGROUND, dtype=np.int8)
    for place, arms in state.tiles:
        x, y = centre(place)
        grid[y - 3 : y + 4, x - 3 : x + 4] = DARK if place in state.dark else LIT
        for dx, dy in arms:
            for length in range(3):
                grid[y + dy * length, x + dx * length] = MARK
    return grid


def is_goal(state):
    return not state.dark
