"""A folder that holds the bundled games and, beside them, games with the bugs that people write."""

import json
import shutil

from arc_games.catalogue import BUNDLED

GAME = """\
import ctypes, os, sys, time
from arcengine import ARCBaseGame, Level, Sprite

class Game(ARCBaseGame):
    def __init__(self):
        levels = [Level(sprites=[Sprite([[9]])]) for _ in range({levels})]
        super().__init__("bad", levels, available_actions=[1, 2])
        self.moves = 0

    def step(self):
        self.moves += self.action.id.value != 0
        if self.moves in {when}:
            {bug}
        self.complete_action()
"""
BUGGY_LINE = 13
BUGS = {
    "raises": "[][3]",
    "exits": "print('last words'); sys.exit(3)",
    "vanishes": "os._exit(3)",
    "crashes": "ctypes.string_at(0)",
    "sleeps": "time.sleep(3600)",
    "eats": "self.hoard = [bytes(2**28) for _ in range(2**12)]",
    "paints": "self.current_level.get_sprites()[0].pixels[:] = 20",
    "garbled": "this is not Python at all",
}


def write_game(folder, name, bug, when=(5,), levels=4, baselines=(3, 3, 3, 3)):
    (game := folder / name / "v1").mkdir(parents=True)
    (game / "game.py").write_text(GAME.format(bug=bug, when=when, levels=levels))
    metadata = {"game_id": f"{name}-v1", "class_name": "Game", "baseline_actions": baselines}
    (game / "metadata.json").write_text(json.dumps(metadata))


def write_bad_games(folder):
    shutil.copytree(BUNDLED, folder)
    for name, bug in BUGS.items():
        write_game(folder, name, bug)
    write_game(folder, "jumps", "self.next_level(); self.next_level()", when=(3, 6))
    write_game(folder, "underrated", "self.next_level()", when=(3,), levels=5, baselines=(15,))
    write_game(folder, "cut", "pass")
    (folder / "cut" / "v1" / "metadata.json").write_text('{"game_id": "cu')
    return folder
