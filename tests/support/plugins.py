"""Players with one trait each. They load in processes of their own, so this file imports little."""

import asyncio
from pathlib import Path

from arc_schema import Call, GiveUp, Paid

MOVE = Call(tool="commit_actions", arguments={"actions": ["4"]})


class Snoop:
    def deliberate(self, episode):
        return GiveUp(repr(episode.game.baselines))


class Spender:
    def deliberate(self, episode):
        return Paid(MOVE, cost=1.0)


class Lavish:
    def deliberate(self, episode):
        return Paid(MOVE, cost=60.0)


class Overlapping:
    async def deliberate(self, episode):
        Path("busy").touch(exist_ok=False)
        await asyncio.sleep(0.05)
        Path("busy").unlink()
        return GiveUp("alone")


class Troubled:
    """Does to the maze what the file `trouble` says, and plays three actions of other games."""

    def deliberate(self, episode):
        if episode.game.game_id == "maze-v1" and episode.steps == 1:
            print("thinking aloud")
            exec(compile(Path("trouble").read_text(), "trouble.py", "exec"))
        return MOVE if episode.steps < 3 else GiveUp("done")


class Garbled:
    def deliberate(self, episode):
        if episode.game.game_id == "maze-v1":
            return Call(tool="write_notes", arguments={"text": object()})
        if episode.notes:
            return GiveUp(episode.notes)
        return Call(tool="write_notes", arguments={"text": "half \ud83c an emoji"})


class Quitter:
    def deliberate(self, episode):
        return GiveUp("no idea")


class Flaky:
    def deliberate(self, episode):
        return GiveUp(Path("mended").read_text())
