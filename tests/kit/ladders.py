"""Games whose levels each take a set number of model calls, and a slow player for them."""

import asyncio
import os
import random

from arc_schema import Call, GameInfo, Observation, World

LADDERS, CLIMBER = f"{__name__}:Ladders", f"plugin:{__name__}:Climber"
LEVELS, GAMES = 6, 110
# The mean number of calls for a first level: the player is good at few games, and lost in many.
SKILLS = (3, 10, 10, 40, 400)


def calls_per_level(number):
    chance, mean = random.Random(number), SKILLS[number % len(SKILLS)]
    return tuple(1 + int(chance.expovariate(1 / (mean * 1.2**level))) for level in range(LEVELS))


class Ladder:
    def __init__(self, rungs):
        self.rungs, self.level, self.climbed = rungs, 0, 0

    def opening(self):
        state = "WIN" if self.level == LEVELS else "NOT_FINISHED"
        return Observation([f"{self.climbed:5}"], self.level, state, win_levels=LEVELS)

    def act(self, action):
        self.climbed += 1
        if self.climbed == self.rungs[self.level]:
            self.level, self.climbed = self.level + 1, 0
        return self.opening()


class Ladders:
    def games(self):
        world = World(actions=("climb",), metric="rhae")
        return [
            GameInfo(game_id=f"ladder{number:03}", baselines=calls_per_level(number), world=world)
            for number in range(GAMES)
        ]

    def start(self, game_id):
        return Ladder(calls_per_level(int(game_id[-3:])))


class Climber:
    async def deliberate(self, episode):
        await asyncio.sleep(float(os.environ["SECONDS_PER_CALL"]))
        return Call(tool="commit_actions", arguments={"actions": ["climb"]})
