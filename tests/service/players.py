"""Who plays in these tests."""

import json
from pathlib import Path

from arc_agent.players.deliberators import GiveUp
from events.values import Call
from tests.kit.solutions import SOLUTIONS

FLIP, PUSH, MAZE = (
    [action for level in SOLUTIONS[game] for action in level]
    for game in ("flip-v1", "push-v1", "maze-v1")
)
# Into the lava of push's third level.
PUSH_TO_LEVEL_3 = PUSH[:20]
PUSH_DEATH = ["2", "4", "4", "4"]
_COMMITS = Path("commits.json")


def playback(**actions):
    """Settings that play each named game from its list of actions."""
    folder = Path("scripts")
    folder.mkdir(exist_ok=True)
    for game, script in actions.items():
        (folder / f"{game}.json").write_text(json.dumps({"game_id": game, "actions": script}))
    return {"model": f"playback:{folder}", "games": list(actions)}


def agent(game, *commits):
    """Settings for an agent that makes these commits, each an action or the tool's arguments."""
    calls = [{"actions": [commit]} if isinstance(commit, str) else commit for commit in commits]
    _COMMITS.write_text(json.dumps(calls))
    return {"model": f"plugin:{__name__}:Committer", "games": [game], "gate": "checked"}


class Committer:
    def deliberate(self, episode):
        left = json.loads(_COMMITS.read_text())[episode.call_count :]
        return Call(tool="commit_actions", arguments=left[0]) if left else GiveUp("no more commits")
