"""Small PushWorld puzzles, and a way to play a list of actions in any world."""

import json
from pathlib import Path

# One move to the right wins, by a push that passes from one piece to the next.
TOOL = """\
 A  M0  M0+AW  M1  G1
 .   .      .   .   .
"""


def write_puzzle(name="Long Arm", text=TOOL, plan=None, folder="puzzles", plans=None):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, f"{name}.pwp").write_text(text)
    if plan:
        Path(plans or folder).mkdir(parents=True, exist_ok=True)
        solution = f"planner: human\npuzzle: {name}\nplan: {plan}\n"
        Path(plans or folder, f"{name}.yaml").write_text(solution)


def playback(game_id, actions, file="plan.json"):
    Path(file).write_text(json.dumps({"game_id": game_id, "actions": list(actions)}))
    return f"playback:{file}"


def lines(episode, step):
    glyphs = episode.world.glyphs
    return ["".join(glyphs[value] for value in row) for row in episode.grid_at(step)]


def moves(letters):
    return [{"U": "up", "D": "down", "L": "left", "R": "right"}[letter] for letter in letters]


# Walks in MazeBench from its first room: to a death, and to a gem in the next room.
TO_A_DEATH = moves("UUURRRRDLLLDRRRDRRRU")
TO_A_GEM = moves(
    "RRRRRRRRRUUULUUUULLLLLLLLLUUUURRRUUUULLUUUURRRRRRRRDDRRUULUUUURUUULLLLLLLLLRRDDLUDLDLLLLUU"
)
