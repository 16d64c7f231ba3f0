"""World models, written as a player would, for real worlds beyond ARC, through the commands."""

import json
from pathlib import Path

import pytest

import arc_schema
from tests.kit.puzzles import playback, write_puzzle

PUZZLE = """\
 .  .  .  .  .  .  G1
 A  .  .  .  .  .  W
 A  .  M0 .  M1 .  .
 .  .  M0 .  .  AW .
 .  .  .  .  .  .  .
"""
PUSHWORLD = """\
USE_BOARD = True

def piece(b, letter):
    return b.all("@+" if letter in "@+" else letter.lower() + letter.upper())

def step(b, action):
    way = MOVES[action.id]
    moving = piece(b, "@")
    if any("=" in (b[cell + way], b.under(cell + way)) for cell in moving):
        return b
    for cell in moving:
        ahead = b[cell + way]
        if ahead == "#":
            return b
        if ahead.isalpha() and cell + way not in moving:
            moving += piece(b, ahead)
    b = b.move(moving, way)
    for cell in (cell + way for cell in moving):
        plain = b[cell].lower().replace("+", "@")
        b = b.replace(cell, plain.upper().replace("@", "+") if b.under(cell) == "1" else plain)
    return b

def is_goal(b):
    return "B" in b
"""
FROZEN_LAKE = """\
WAYS = {1: Cell(-1, 0), 2: Cell(0, 1), 3: Cell(1, 0), 4: Cell(0, -1)}
LAKE = []

def ground(grid, level):
    LAKE[:] = [row.replace("@", "S") for row in lines(grid)]
    return Cell(0, 0)

def step(at, action):
    ends = [at + WAYS[action.id].turned(slip) for slip in (-1, 0, 1)]
    return one_of(to if 0 <= min(to) and max(to) < 4 else at for to in ends)

def render(at):
    rows = [list(row) for row in LAKE]
    rows[at.y][at.x] = "@" if at == (0, 0) else "&"
    return ["".join(row) for row in rows]

def is_goal(at):
    return LAKE[at.y][at.x] == "G"

def is_dead(at):
    return LAKE[at.y][at.x] == "H"

def reward(before, action, at):
    return int(is_goal(at))
"""


def written(source):
    Path("model.py").write_text(source)
    return "model.py"


@pytest.mark.slow
def test_a_pushworld_model_is_backtested_measured_and_searched(play, cli):
    write_puzzle("Corner", PUZZLE)
    settings = {"environment": "pushworld", "games_dir": "puzzles"}
    play(model=playback("Corner", ["right", "up", "down", "right"]), **settings)
    status, out, _ = cli("backtest", written(PUSHWORLD), "run:Corner", "--unseen", 60, "--json")
    unseen = json.loads(out)["unseen"]
    assert (status, unseen["checked"], unseen["exact"]) == (0, 60, 60)

    assert "right" in cli("plan", "model.py", "run:Corner", "--workers", 1)[1]
    plan = arc_schema.plan("model.py", "run:Corner", at=0, workers=1).plan
    run = play(model=playback("Corner", map(str, plan)), folder="won", **settings)
    assert run.find("Corner").won and arc_schema.backtest("model.py", "won:Corner").certified

    blind = written(PUSHWORLD.replace('"=" in', '"~" in'))
    out = cli("backtest", blind, "run:Corner", "--unseen", 200)[1]
    assert "is =, not @" in out and "predicted" in out


def test_a_slippery_lake_is_told_to_be_random_and_is_certified_with_chance(play, cli):
    pytest.importorskip("gymnasium")
    play(environment="gymnasium", model=playback("FrozenLake-v1", [4] * 12), seeds=[1])
    history = "run:FrozenLake-v1.seed1"
    firm = written(FROZEN_LAKE.replace("(-1, 0, 1)", "[0]"))
    report = arc_schema.backtest(firm, history)
    assert not report.certified and report.two_outcomes[0].action.id == 4

    report = arc_schema.backtest(written(FROZEN_LAKE), history, unseen=10)
    assert (report.certified, report.exact, report.by_chance) == (True, 12, 12)
    assert report.unseen.exact == report.unseen.checked == 10
    assert cli("plan", "model.py", history, "--workers", 1)[0] == 1


def test_a_piece_that_looks_the_same_on_a_second_floor_is_no_miss(play):
    write_puzzle("Row", "A M1 G2 . G1\n. . M2 . .\n. . . . .")
    play(model=playback("Row", ["right"] * 3), environment="pushworld", games_dir="puzzles")
    source = """\
USE_BOARD = True
def step(b, action):
    cells = b.all("@a")
    return b.move(cells, MOVES[action.id])
"""
    assert arc_schema.backtest(written(source), "run:Row").wrong == ()
