"""Agents in the style of ARC-AGI-3-Agents, on a base class with the same constructor as its."""

import random
import time

from arcengine import FrameData, GameAction, GameState


class Base:
    MAX_ACTIONS = 80

    def __init__(self, card_id, game_id, agent_name, ROOT_URL, record, arc_env, tags=None):
        self.game_id, self.arc_env, self.frames = game_id, arc_env, [FrameData(levels_completed=0)]

    def append_frame(self, frame):
        self.frames.append(frame)

    def is_done(self, frames, latest_frame):
        return latest_frame.state is GameState.WIN


class Dice(Base):
    """Sends actions whether or not they are on offer, and a RESET where no game has begun."""

    MAX_ACTIONS = 30

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.chance = random.Random(0)

    def choose_action(self, frames, latest_frame):
        if frames[-1].state in (GameState.NOT_PLAYED, GameState.GAME_OVER):
            return GameAction.RESET
        action = self.chance.choice(list(GameAction)[1:])
        action.set_data({"x": 3, "y": 4} if action.is_complex() else {})
        action.reasoning = {"frames": len(latest_frame.frame), "history": len(frames)}
        return action


class SlowClicker:
    """Has no base class, and thinks on after it has set its click."""

    def __init__(self, game_id):
        self.x = len(game_id) + ord(game_id[0]) % 32

    def is_done(self, frames, latest_frame):
        return len(frames) > 3

    def choose_action(self, frames, latest_frame):
        GameAction.ACTION6.set_data({"x": self.x, "y": 0})
        time.sleep(0.05)
        return GameAction.ACTION6


class Resetter(Base):
    MAX_ACTIONS = float("inf")

    def choose_action(self, frames, latest_frame):
        return GameAction.RESET
