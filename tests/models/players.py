"""Scripted models that play the bundled games. They know the rules, so they prove no skill."""

import re
from dataclasses import replace
from pathlib import Path

from arc_agent.prompts.briefing import AFTER_FAILURE, HANDOVER, NUDGE
from events.episode import Episode
from events.values import Call
from tests.models.stand_ins.script import Fault, Say, Script, Seen, use

EXACT_MODELS = Path(__file__).parents[2] / "tests" / "kit" / "world_models"
MISS = "6:0,0"
NOTES = "Search, then commit the plan."


def solver(game: str) -> Script:
    """Writes the game's exact model, then searches and commits, from what it is told alone."""
    source = (EXACT_MODELS / f"{game}.py").read_text(encoding="utf-8")

    def reply(seen: Seen) -> Say:
        if any(HANDOVER in text for text in seen.heard):
            return use("write_notes", text=NOTES)
        if not seen.replies and source not in seen.heard[0]:
            return use("write_code", source=source)
        news = [
            text for text in seen.heard if not text.startswith((NUDGE, *AFTER_FAILURE.values()))
        ]
        if plan := re.match(r"Plan (p\d+)", news[-1]):
            return use("commit_actions", plan=plan[1])
        return use("run_bfs")

    return reply


def dawdler(action: str) -> Script:
    """Plays one action for ever, and writes its notes when asked."""

    def reply(seen: Seen) -> Say:
        if HANDOVER in seen.heard[-1]:
            return use("write_notes", text=NOTES)
        return use("commit_actions", actions=[action])

    return reply


def after_level_one(first: Script, then: Script) -> Script:
    return lambda seen: (then if "Level 2 of" in " ".join(seen.heard) else first)(seen)


def spoiled(script: Script, *faults: Fault | None) -> Script:
    """Each fault hits one reply, in order."""
    left = list(faults)
    return lambda seen: replace(script(seen), fault=left.pop(0)) if left else script(seen)


class MazeWalker:
    """A plug-in that does what `solver` does."""

    def deliberate(self, episode: Episode) -> Call:
        if episode.source is None:
            source = (EXACT_MODELS / "maze.py").read_text(encoding="utf-8")
            return Call(tool="write_code", arguments={"source": source})
        if episode.searches and episode.searches[-1].step == episode.steps:
            return Call(tool="commit_actions", arguments={"plan": episode.searches[-1].plan_id})
        return Call(tool="run_bfs")
