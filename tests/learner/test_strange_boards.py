"""On any board the learner does a bounded amount of work, and does not raise."""

import random
import string

import numpy as np
import pytest

from events.actions import Action
from events.worlds import Symbol, World
from worldmodel.board import Board, BoardReader
from worldmodel.board.rules import Learner, Unknown, accounts, differences, draft, following
from worldmodel.board.rules.trial import Trial
from worldmodel.contract import DecodedStep

WAYS = {1: (-1, 0), 2: (1, 0), 3: (0, -1), 4: (0, 1)}
FLOOR, AVATAR = 0, 1
GLYPHS = ".@" + string.ascii_letters + string.punctuation.replace(".", "").replace("@", "")
WORLD = World(("up", "down", "left", "right", "enter"), symbols=tuple(map(Symbol, GLYPHS)))


def follow(frames):
    """Return the learner, and for each step whether it was predicted rightly, or None."""
    reader, learner, verdicts = BoardReader(world=WORLD), Learner(), []
    for key, grid in frames:
        predicted = part = None
        if key:
            predicted = learner.rules.step(learner.board, Action(key))
            part = learner.rules.partly(learner.board, Action(key))
            assert str(predicted)
        reader.see(DecodedStep(Action(key), grid.astype(np.int16), 0))
        if part:
            part.differences(reader.board())
        if key:
            known = isinstance(predicted, Board)
            verdicts.append(not differences(predicted, reader.board()) if known else None)
        learner.read(reader)
    assert all(str(c) and all(map(str, c.explanations)) for c in learner.conflicts)
    compile(draft(learner.rules), "draft", "exec")
    return learner, verdicts


def frames(grid, steps, change, keys=(1, 2, 3, 4)):
    dice = random.Random(0)
    yield 0, grid
    for _ in range(steps):
        key = dice.choice(keys)
        yield key, (grid := change(grid.copy(), key, dice))


def walk(grid, key, dice=None):
    own = np.argwhere(grid == AVATAR)
    grid[grid == AVATAR] = FLOOR
    grid[*np.clip(own + WAYS[key], 0, np.array(grid.shape) - 1).T] = AVATAR
    return grid


def room(side=12):
    grid = np.zeros((side, side), int)
    grid[side // 2, side // 2] = AVATAR
    return grid


def noise(letters, side=12):
    return np.random.default_rng(0).integers(0, letters, (side, side))


def sparkle(grid, key, dice):
    grid = walk(grid, key)
    for _ in range(3):
        grid[dice.randrange(12), dice.randrange(12)] = dice.randrange(60)
    return grid


def scroll(grid, key, dice):
    return np.roll(grid, WAYS[key], (0, 1))


@pytest.mark.parametrize(
    ("grid", "change"),
    [
        (noise(60), scroll),
        (noise(3), scroll),
        (room(), sparkle),
        (noise(14), sparkle),
        (noise(12, 24), walk),
        (np.ones((1, 1), int), lambda grid, key, dice: 1 - grid),
    ],
    ids=["many letters scroll", "few scroll", "sparkle", "clutter", "many avatars", "one cell"],
)
def test_no_step_asks_more_than_so_many_questions(grid, change, monkeypatch):
    work, begin = [0], Trial.__init__

    def counting(self, known, step, chosen):
        begin(self, known, step, chosen)
        work.append(step.work)

    monkeypatch.setattr(accounts, "_MOST_WORK", 500)
    monkeypatch.setattr(following, "_MOST_QUESTIONS", 200)
    monkeypatch.setattr(Trial, "__init__", counting)
    learner, verdicts = follow(frames(grid, 50, change))
    assert max(work) < 3000
    assert len(learner.hunches) < 1000
    assert verdicts.count(False) <= 4


def test_walking_is_predicted_on_the_largest_board():
    _, verdicts = follow(frames(room(256), 3, walk, keys=[4]))
    assert verdicts == [None, True, True]


def test_a_slide_of_any_length_does_not_overflow_the_stack():
    def slide(start, width):
        grid = np.full((2, width), 2)
        grid[0, :2], grid[1] = FLOOR, FLOOR
        grid[0, start] = AVATAR
        return grid

    short = [(0, slide(0, 9)), (4, slide(1, 9)), (4, slide(8, 9))]
    learner, _ = follow([*short, (0, slide(1, 256))])
    assert learner.rules.mechanics.tables["carry"]
    assert isinstance(learner.rules.step(learner.board, Action(4)), Unknown)


def test_a_change_of_the_whole_scene_does_not_spoil_walking():
    def door(grid, key, dice):
        if key != 5:
            return walk(grid, key)
        grid[12:] = np.random.default_rng(dice.randrange(99)).integers(2, 4, (12, 24))
        return grid

    grid = np.zeros((24, 24), int)
    grid[1, 12], grid[12:] = AVATAR, 2
    played = list(frames(grid, 80, door, keys=(1, 1, 3, 3, 4, 4, 5)))
    verdicts = follow(played)[1]
    walked = [right for (key, _), right in zip(played[1:], verdicts, strict=True) if key != 5]
    assert all(walked[-40:])
