"""Levels to search, each with a world model and the history that leads to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from arc_games.pushworld.game import PushGame
from arc_games.pushworld.rules import MOVES
from arc_schema.analysis.local_sandboxes import ModelCode
from events.frames import encode_frames
from events.types import FrameObserved
from events.worlds import Symbol, World
from tests.kit.puzzles import models
from tests.kit.puzzles.generators import sokoban, tiles, toggle, trail

_WAYS = ("up", "down", "left", "right")
_SYMBOLS = tuple(map(Symbol, ".#@oABCDEFGHIJKLMNOPQRSTUVWX"))
WALKING = World(_WAYS, symbols=_SYMBOLS)
DRAGGING = World(_WAYS, _WAYS, _SYMBOLS)
PRESSING = World(("press",), ("press",), _SYMBOLS)

KLOTSKI = ["ABBC#....", "ABBC#....", "DEEF#....", "DGHF#.BB.", "I..J#.BB."]
CROWDED = ["AABCC#.....", "AABDE#.....", "FGGDE#.....", "FH.II#...AA", ".HJ..#...AA"]


@dataclass(frozen=True)
class Level:
    """`is_won_by` plays a plan on rules other than the model's, where there are any."""

    name: str
    code: ModelCode
    timeline: Sequence[FrameObserved]
    shortest: int | None = None
    human: int | None = None
    is_won_by: Callable[[Sequence], bool] | None = None


@cache
def families():
    """Return the levels by name. Breadth-first search ends at once on those named small."""
    # Each number is the length of the shortest plan, from an exact solver for that family.
    rooms = {
        "small": (sokoban(2, 5, 2), 13),
        "1": (sokoban(1, 8, 5), 41),
        "2": (sokoban(2, 9, 5), 56),
        "3": (sokoban(3, 10, 7), None),
    }
    walks = {
        "small": (trail(1, 5, 3), 14),
        "1": (trail(1, 8, 7), 17),
        "2": (trail(2, 10, 10), 25),
        "3": (trail(3, 12, 14), 43),
    }
    trays = {
        "small": (tiles(1, 3, 12), 12),
        "1": (tiles(1, 4, 40), 28),
        "2": (CROWDED, 39),
        "3": (KLOTSKI, 116),
    }
    lamps = {
        "small": (toggle(1, 3, 4), 4),
        "1": (toggle(1, 6, 8), 8),
        "2": (toggle(2, 6, 12), 12),
        "3": (toggle(3, 7, 16), 16),
    }
    kinds = {
        "sokoban": (models.SOKOBAN, WALKING, rooms),
        "sokoban-board": (models.SOKOBAN_ON_BOARD, WALKING, rooms),
        "trail": (models.TRAIL, WALKING, walks),
        "trail-board": (models.TRAIL_ON_BOARD, WALKING, walks),
        "sliding": (models.SLIDING, DRAGGING, trays),
        "toggle": (models.TOGGLE, PRESSING, lamps),
    }
    return {
        f"{kind}/{size}": text_level(f"{kind}/{size}", source, world, *level)
        for kind, (source, world, levels) in kinds.items()
        for size, level in levels.items()
    }


def text_level(name, source, world, rows, shortest=None):
    grid = [[world.glyphs.index(glyph) for glyph in row] for row in rows]
    return Level(name, ModelCode(source, world=world), _opening(world, grid), shortest)


def pushworld_level(name, puzzle, human=None):
    game, names = PushGame([puzzle]), sorted(puzzle.start)
    constants = {
        "WALLS": puzzle.walls,
        "AGENT_WALLS": puzzle.agent_walls,
        "PIECES": tuple(puzzle.start[piece] for piece in names),
        "GOALS": tuple((names.index(piece), goal) for piece, goal in puzzle.goals.items()),
    }
    source = models.PUSHWORLD + "".join(f"\n{key} = {value}\n" for key, value in constants.items())
    world = game.world("success")
    return Level(
        name,
        ModelCode(source, world=world),
        _opening(world, game.opening().frames),
        human=human,
        is_won_by=lambda plan: puzzle.is_solved_by(list(MOVES)[action.id - 1] for action in plan),
    )


def _opening(world, grid):
    outcome = {"step": 0, "action": "0", "level": 0, "state": "NOT_FINISHED", "win_levels": 1}
    return [FrameObserved(**outcome, legal=world.ids, frames=encode_frames(grid))]
