"""Plays 200 actions in a context of 16k tokens, which a real tokenizer counts.

uv run --with tokenizers python -m benchmarks.context [GAMES_DIR GAME...]

The scripted model sends one random action a call, with 60 words of reasoning. Its server refuses
a request whose prompt and longest reply do not fit together, as vLLM does.
"""

import json
import os
import random
import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from tokenizers import Tokenizer

from arc_agent.prompts.briefing import HANDOVER
from arc_games.catalogue import local_games
from arc_games.local import LocalGame
from events.run import match_game
from tests.models.runs import play
from tests.models.stand_ins.script import use
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, StandIn

CONTEXT, ACTIONS, TEMPLATE_TOKENS = 16_384, 200, 5
REASONING = "The last step moved something, so I will try another action and compare frames. " * 4
TOKENIZER = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").compile()


@cache
def count(text):
    return len(TOKENIZER.encode(text).ids)


def tokens(entry):
    """Count a prompt, a list of tools or a message as a chat template would write it."""
    _, part = entry
    if not isinstance(part, dict):
        return count(part if isinstance(part, str) else json.dumps(part))
    calls = [json.dumps(call["function"]) for call in part.get("tool_calls", ())]
    return TEMPLATE_TOKENS + sum(map(count, [part["content"], part.get("reasoning", ""), *calls]))


def random_player(legal):
    chance = random.Random(0)

    def reply(seen):
        if HANDOVER in seen.heard[-1]:
            return use("write_notes", text=REASONING * 3)
        action = "0" if "GAME OVER" in seen.heard[-1].upper() else str(chance.choice(legal))
        action += f":{chance.randrange(64)},{chance.randrange(64)}" * (action == "6")
        return replace(use("commit_actions", actions=[action]), reasoning=REASONING)

    return reply


def measure(games_dir, game):
    games = local_games(games_dir)
    legal = LocalGame(games[match_game(game, games)]).last.legal
    server = StandIn("compatible", random_player(legal))
    server.context, server.tokens = CONTEXT, tokens
    profiles = {"local": server.profile(vision=False)}
    with TemporaryDirectory() as scratch:
        settings = {"games": [game], "games_dir": games_dir, "limits": {"max_actions": ACTIONS}}
        run = play(folder=Path(scratch, "run"), model="local", profiles=profiles, **settings)
    server.stop()
    starts = [number for number, seen in enumerate(server.seen) if not seen.replies]
    fewest = min((later - earlier for earlier, later in pairwise(starts)), default=None)
    system, tools = server.bodies[0]["messages"][0]["content"], server.bodies[0]["tools"]
    print(
        f"{game}: {run.find(game).steps} actions, {len(server.rejections)} overflows, "
        f"{len(starts) - 1} handovers, at least {fewest} calls apart. The prompt and the tools "
        f"are {count(system) + count(json.dumps(tools))} tokens."
    )


if __name__ == "__main__":
    os.environ[KEY_VARIABLE] = KEY
    folder, *names = sys.argv[1:] or [None, "maze", "push", "flip"]
    for name in names:
        measure(folder, name)
