"""Histories of worlds that are lines of text."""

from dataclasses import replace

from events.actions import Action
from events.frames import encode_frames
from events.types import FrameObserved
from events.worlds import Symbol, World
from worldmodel.backtest import Backtester
from worldmodel.host.history import decoded
from worldmodel.loading import Program
from worldmodel.perception.text import grid_of

NAMES = ("wait", "look", "sing", "hop", "sit", "west", "east", "north", "south")
WORLD = World(NAMES, symbols=tuple(map(Symbol, "#.@?$ ")), reset="level", metric="return")
WALK = """\
USE_BOARD = True
def step(b, action):
    at, way = b.find("@"), MOVES.get(action.id)
    return b if not way or b[at + way] == "#" else b.move(at, way)
"""


def timeline(first, *moves, world=WORLD, **opening):
    """Each move is (an action's name, rows with / between them, and perhaps more of the step)."""
    steps = []
    for name, rows, *more in [("RESET", first, opening), *moves]:
        fields = {"level": 0, "state": "NOT_FINISHED", "legal": world.ids, "win_levels": 1}
        new = tuple(map(Symbol, sorted(set(rows) - set(world.glyphs) - {"/"})))
        world = replace(world, symbols=world.symbols + new)
        fields |= {"frames": encode_frames(grid_of(rows.split("/"), world.glyphs))}
        fields |= {"new_symbols": new or None, **(more[0] if more else {})}
        action = name if isinstance(name, Action) else world.read(name)
        steps.append(FrameObserved(step=len(steps), action=action, **fields))
    return steps


def backtested(source, steps, world=WORLD):
    backtester = Backtester(Program(source, world))
    for step in steps:
        backtester.advance(decoded(step))
    return backtester


def causes(backtester):
    return [cause for each in backtester.report()["mismatches"] for cause in each["causes"]]
