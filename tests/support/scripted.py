"""A deliberator that makes the calls a test has written down."""

import json
from pathlib import Path

from arc_agent.players.deliberators import GiveUp
from events.values import Call

SCRIPTED = "plugin:tests.support.scripted:Scripted"


class Scripted:
    def deliberate(self, episode):
        calls = json.loads(Path("calls.json").read_text())
        if episode.call_count >= len(calls):
            return GiveUp("the script is over")
        tool, arguments = calls[episode.call_count]
        return Call(tool=tool, arguments=arguments)


def write_calls(*calls):
    Path("calls.json").write_text(json.dumps(calls))


def commit(*actions, **arguments):
    return "commit_actions", {"actions": list(actions), **arguments}


def commit_plan(plan, **arguments):
    return "commit_actions", {"plan": plan, **arguments}


def code(source):
    return "write_code", {"source": source}


def search(**arguments):
    return "run_bfs", arguments
