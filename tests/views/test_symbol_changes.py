"""Two grids of symbols, told in words."""

import pytest

from arc_agent.text.symbol_changes import symbol_changes
from worldmodel.perception.text import grid_of

GLYPHS = ".#@$ >vab"


def told(before, after, rows=12):
    floor = ["." * len(before[0])] * rows
    return symbol_changes(*(grid_of([*side, *floor], GLYPHS) for side in (before, after)), GLYPHS)


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        (["#.@.#"], ["#.@.#"], []),
        (["#.@.#"], ["#@..#"], ["'@' moved left 1 to (1,0)"]),
        (["#.@$#"], ["#..@#"], ["'@' moved right 1 to (3,0) off '.' onto '$'"]),
        (["@$$.."], [".@$$."], ["'@' moved right 1 to (1,0)", "'$' moved right 1 to (2,0) 2×1"]),
        (["@$.$."], [".@$$."], ["'@' moved right 1 to (1,0)", "'$' moved right 1 to (2,0)"]),
        ([".>..."], ["..v.."], ["'>'→'.' at (1,0)", "'.'→'v' at (2,0)"]),
        (["a.a.."], [" . .."], ["'a'→' ' at (0,0), (2,0)"]),
        (["a....", "aa..."], [".a...", ".aa.."], ["'a' moved right 1 to (1,0) 2×2"]),
    ],
)
def test_a_small_change_is_told_in_glyphs(before, after, lines):
    assert told(before, after) == lines


def test_a_view_that_turns_or_changes_its_shape_is_not_listed():
    assert told(["#####", ".....", "..a.."], ["#....", "#...a", "#...."], rows=2) is None
    assert told(["..@.."], ["..@..", "....."]) is None
