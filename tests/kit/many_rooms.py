"""A long walk through many rooms, and the replies that a player may ask for on it."""

import time

import numpy as np

from actors.clients import SandboxClient
from actors.verifier import Verifier
from arc_agent.context import EpisodeContext
from arc_agent.prompts.briefing import brief
from arc_agent.tools.commit_result import commit_result
from arc_agent.tools.read_history import ReadHistory, history_text
from configs.schema import Config
from events.episode import Episode
from events.folds.commits import Queue
from events.frames import encode_frames
from events.journal import Journal
from events.types import ActionsCommitted, FrameObserved, StepJudged
from events.values import GameInfo, Policy
from events.worlds import Symbol, World

WORLD = World(("on",), symbols=tuple(map(Symbol, ".#@$")), metric="return")
SIDE, ROOMS = 16, 256


def step(number):
    """A walk through the rooms, again and again."""
    visit, x = divmod(number, SIDE)
    grid = np.random.default_rng(visit % ROOMS).integers(2, size=(SIDE, SIDE))
    grid[0], grid[1, 0] = 0, 3 * (visit % 7 == 0)
    grid[0, x] = 2
    signals = {"message": f"room {visit % ROOMS}", "reward": float(x == 5)}
    return FrameObserved(
        **{"step": number, "action": "1", "level": 0, "state": "NOT_FINISHED", "legal": (1,)},
        **{"win_levels": 1, "frames": encode_frames(grid), **signals},
    )


def context_at_start():
    game, policy = GameInfo(game_id="rooms", world=WORLD), Policy(gate="open", world_model=False)
    episode, config = Episode("rooms", game=game, world=WORLD, policy=policy), Config()
    sandboxes = SandboxClient(episode, Verifier(config.sandbox), None)
    return EpisodeContext(config, "", Journal("rooms", episode, None), None, sandboxes, None, print)


async def last_commit(context):
    episode, first = context.episode, context.episode.steps - 19
    queue = Queue(ActionsCommitted(actions=("1",) * 20), first, used=20)
    readings = await context.sandboxes.read_steps(range(first - 1, episode.steps + 1))
    board = await context.sandboxes.read_board(episode.steps, first)
    return commit_result(episode, queue, readings, board, None, context.index).text


async def briefing(context):
    return (await brief(context)).text


def history(**arguments):
    return lambda context: history_text(context, ReadHistory(**arguments))


REPLIES = {
    "a commit of 20": last_commit,
    "the briefing": briefing,
    "history from 1": history(first=1),
    "scenes": history(scenes=True),
    "a glyph": history(glyph="$"),
    "a message": history(message="room 1"),
    "a reward": history(reward=1),
}


async def measured(context, steps):
    """Each reply's text and CPU seconds, once the steps have been read, as they are in play."""
    episode, results = context.episode, {}
    for number in range(len(episode.timeline), steps + 1):
        episode.timeline.append(step(number))
        episode.verdicts[number] = StepJudged(step=number)
    await brief(context)
    for name, reply in REPLIES.items():
        start = time.process_time()
        results[name] = await reply(context), time.process_time() - start
    return results
