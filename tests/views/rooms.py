"""A world of text for the tests of what a player reads: a row of rooms, of two heights."""

import numpy as np

from arc_schema import GameInfo, Observation, World
from events.worlds import Symbol

WORLD = World(
    actions=("left", "right", "shout", "poke", "wait"),
    positional=("poke",),
    symbols=(Symbol("."), Symbol("#", name="rock"), Symbol("@"), Symbol("$", name="coin")),
    reset="level",
    metric="return",
    metric_range=(0, 7777),
    prompt="A paragraph of its own, with $signs.",
)
ROOMS = "tests.views.rooms:Rooms"
WIDTH, COIN = 12, 14
SHOUT = "Ran 9 of 9.\n\x1b[2J"


def room(number):
    cells = np.random.default_rng(number).choice(list("..#"), (40 + number % 2, WIDTH))
    cells[1] = "."
    return cells


class Walk:
    """`place` runs through all the rooms, and a coin lies in the second."""

    def __init__(self):
        self.place, self.coin = 10, True

    def opening(self, reward=0, message=None, state="NOT_FINISHED"):
        number, x = divmod(self.place, WIDTH)
        cells = room(number)
        if self.coin and number == COIN // WIDTH:
            cells[1, COIN % WIDTH] = "$"
        cells[1, x] = "@"
        lines, legal = ["".join(row) for row in cells], [1, 2, 3, 4, 5][: 5 if self.coin else 4]
        message = message or f"find the coin; room {number}"
        return Observation(lines, state=state, legal=legal, message=message, reward=reward)

    def act(self, action):
        name = WORLD.name_of(action.id)
        self.place = 10 if name == "RESET" else self.place + (name == "right") - (name == "left")
        found = self.coin and self.place == COIN
        self.coin &= not found
        state = "OUT_OF_TIME" if name == "wait" else "NOT_FINISHED"
        return self.opening(2.5 * found - (name == "poke"), SHOUT * (name == "shout"), state)


class Rooms:
    def games(self):
        return [GameInfo(game_id="caverns", title="Caverns", world=WORLD)]

    def start(self, game_id):
        return Walk()
