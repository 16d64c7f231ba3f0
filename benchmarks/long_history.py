"""Measures backtests and live checks on a made-up history of a 56-line text world, in CPU time.

python -m benchmarks.long_history [STEPS]

A walker wanders through rooms of 16 by 14 cells, each of 4 by 4 characters. Every 80 steps it is
taken to another room, which the world models leave unknown.
"""

import resource
import sys
import time
from dataclasses import asdict
from random import Random

import numpy as np

from events.actions import Action
from events.worlds import Symbol, World
from worldmodel.contract import DecodedStep
from worldmodel.sandbox import wire
from worldmodel.sandbox.limits import Alarm
from worldmodel.sandbox.workspace import Workspace

GLYPHS = ".#@$"
WORLD = World(("up", "down", "left", "right", "leave"), symbols=map(Symbol, GLYPHS), cell=(4, 4))
WAYS = ((-1, 0), (1, 0), (0, -1), (0, 1))
LIVE_STEPS = 200
ON_BOARD = """\
USE_BOARD = True
def step(b, action):
    if action.name == "leave":
        return UNKNOWN
    at, way = b.find("@"), MOVES[action.id]
    return b.move(at, way) if b[at + way] == "." else b
"""
MODELS = {
    "on the board": ON_BOARD,
    "on a board of single symbols": """\
USE_BOARD = 1
def step(b, action):
    if action.name == "leave":
        return UNKNOWN
    own, way = b.all("@"), MOVES[action.id] * 4
    return b.move(own, way) if b[own[0] + way] == "." else b
""",
    "on the grid": """\
def step(grid, action):
    if action.name == "leave":
        return UNKNOWN
    ys, xs = np.nonzero(grid == GLYPHS.index("@"))
    dx, dy = MOVES[action.id] * 4
    if grid[ys[0] + dy, xs[0] + dx] == 0:
        grid = grid.copy()
        grid[ys, xs], grid[ys + dy, xs + dx] = 0, GLYPHS.index("@")
    return grid
""",
    "handing every step to the learned rules": "USE_BOARD = True\nstep = learned\n",
}


def steps(count):
    random, block = Random(0), np.ones((4, 4), np.int16)
    for number in range(count):
        action = random.randint(1, 4) if number % 80 else 5 * bool(number)
        if number % 80 == 0:
            inner = random.choices((0, 1), (6, 1), k=12 * 14)
            room = np.pad(np.array(inner, np.int16).reshape(12, 14), 1, constant_values=1)
            room[1, 1], room[at := (6, 7)] = 0, 2
        elif room[to := tuple(np.add(at, WAYS[action - 1]))] == 0:
            room[at], room[to], at = 0, 2, to
        yield DecodedStep(Action(action), np.kron(room, block), 0, legal=WORLD.ids)


def timed(workspace, history, **request):
    rows, blob = wire.pack_steps(history)
    began = time.process_time()
    workspace.update(request | {"steps": rows, "step_seconds": 60}, blob)
    return time.process_time() - began


def live(workspace, history):
    began = time.process_time()
    for step in history:
        timed(workspace, [step])
        workspace.check({"rest": []})
    return 1000 * (time.process_time() - began) / len(history)


def measure(source, count):
    workspace, history = (
        Workspace(Alarm(), 2**32),
        wire.unpack_steps(*wire.pack_steps(steps(count))),
    )
    history = list(history)
    timed(workspace, history[:1], source=source, world=asdict(WORLD))
    early = live(workspace, history[1:LIVE_STEPS])
    first = timed(workspace, history[LIVE_STEPS:-LIVE_STEPS])
    late = live(workspace, history[-LIVE_STEPS:])
    edited = timed(workspace, [], source=source + "\n")
    report = workspace.backtest({})
    return (
        f"{report['exact']} of {report['checked']} exact, {len(report['unknown_steps'])} unknown; "
        f"a live check {early:.2f} ms at first and {late:.2f} ms at last; "
        f"a backtest {first:.1f} s, and {edited:.1f} s after an edit"
    )


if __name__ == "__main__":
    for name, source in MODELS.items():
        print(f"{name}: {measure(source, int(sys.argv[1]) if sys.argv[1:] else 20_000)}")
        print(f"  {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB at most so far")
