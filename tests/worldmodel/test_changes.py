"""`changes` on composed scenes, where the truth is known."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from worldmodel.perception import changes
from worldmodel.perception.differences import differences

DIGITS = {
    2: "111 001 111 100 111",
    3: "111 001 111 001 111",
    4: "101 101 111 001 001",
    7: "111 001 001 001 001",
    8: "111 101 111 101 111",
}
SHAPES = [
    "111 111 111",
    "010 111 010",
    "121 222 101",
    "1111 1221 1221 1111",
    "11 12",
    "110 011 022",
]


def picture(rows):
    return np.array([[int(digit) for digit in row] for row in rows.split()])


def tiled(size, gap=1):
    y, x = np.indices((64, 64))
    return np.where((x % (size + gap) < size) & (y % (size + gap) < size), 1, 5).astype(np.int8)


def chequered(size):
    y, x = np.indices((64, 64))
    return ((x // size + y // size) % 2 + 2).astype(np.int8)


def drawn(floor, *sprites):
    grid = floor.copy()
    for rows, x, y, colours in sprites:
        pixels = picture(rows)
        area = grid[y : y + len(pixels), x : x + pixels.shape[1]]
        area[pixels > 0] = np.array([0, *colours])[pixels[pixels > 0]]
    return grid


floors = st.one_of(
    st.just(np.zeros((64, 64), np.int8)),
    st.builds(tiled, st.integers(4, 9)),
    st.builds(chequered, st.integers(4, 8)),
)
few = settings(max_examples=30)
places = st.integers(10, 48)
shifts = st.integers(-9, 9)


def test_a_sprite_moves_and_its_floor_of_tiles_stays():
    before, after = (drawn(tiled(7), (SHAPES[0], x, 18, [9])) for x in (18, 26))
    assert changes(before, after) == ["3×3 object (colour 9) moved right 8 to (26,18)"]


def test_three_like_shapes_change_colour_in_place():
    before, after = (
        drawn(tiled(64), *((SHAPES[1], 10 * n + 10, 5, [c]) for n, c in enumerate(colours)))
        for colours in ((8, 9, 14), (9, 14, 11))
    )
    assert changes(before, after) == [
        "3×3 object at (10,5) recoloured 8→9",
        "3×3 object at (20,5) recoloured 9→14",
        "3×3 object at (30,5) recoloured 14→11",
    ]


@few
@given(st.permutations(list(DIGITS)))
def test_a_digit_that_changes_is_shown_before_and_after(digits):
    before, after = (drawn(tiled(64) * 0, (DIGITS[n], 50, 2, [1])) for n in digits[:2])
    was, now = (DIGITS[n].replace(" ", "/") for n in digits[:2])
    assert changes(before, after) == [f"3×5 at (50,2): was {was}, now {now}"]


@few
@given(floors, st.sampled_from(SHAPES), places, places, shifts, shifts)
def test_any_sprite_over_any_floor_is_one_move(floor, shape, x, y, dx, dy):
    assume(dx or dy)
    before, after = (drawn(floor, (shape, x + dx * n, y + dy * n, [9, 12])) for n in (0, 1))
    found = differences(before, after)
    assert [(move.dx, move.dy) for move in found.moves] == [(dx, dy)]
    assert not found.rest.any() and not found.recoloured


@few
@given(floors, st.sampled_from(SHAPES), st.sampled_from(SHAPES), shifts, shifts)
def test_two_sprites_keep_their_own_moves(floor, first, second, dx, dy):
    assume(dx and dy)
    before, after = (
        drawn(floor, (first, 12 + dx * n, 12, [9, 12]), (second, 44, 44 + dy * n, [8, 14]))
        for n in (0, 1)
    )
    assert {(m.dx, m.dy) for m in differences(before, after).moves} == {(dx, 0), (0, dy)}


@few
@given(floors, st.sampled_from(SHAPES[:2]), st.permutations([8, 9, 11, 12, 14]), st.integers(2, 4))
def test_shapes_that_trade_colours_do_not_move(floor, shape, colours, count):
    before, after = (
        drawn(floor, *((shape, 10 * n + 5, 20, [colours[n + turn]]) for n in range(count)))
        for turn in (0, 1)
    )
    found = differences(before, after)
    assert (len(found.recoloured), found.moves, found.rest.any()) == (count, [], False)


def test_the_history_tells_a_sprite_from_a_floor_of_its_own_shape():
    frames = [drawn(tiled(64) * 0, *(("11 11", x, 5, [3]) for x in (5, 10)))] * 4
    walk = [drawn(frames[0], ("11 11", 5, y, [9])) for y in (20, 15, 10, 5)]
    after = drawn(frames[0], ("11 11", 10, 5, [9]))
    assert changes(walk[-1], after, walk[:-1]) == ["2×2 object (colour 9) moved right 5 to (10,5)"]
    assert all("recoloured" in line for line in changes(walk[-1], after))


@few
@given(*[arrays(np.int8, (6, 6), elements=st.integers(-1, 3))] * 2, st.integers(1, 3))
def test_every_changed_cell_is_told_and_every_move_is_true(one, other, scale):
    old, new = (grid.repeat(scale, 0).repeat(scale, 1) for grid in (one, other))
    found = differences(old, new)
    told = found.rest.copy()
    for move in found.moves:
        told |= move.origin | move.cells
        assert sorted(old[move.origin]) == sorted(new[move.cells])
        assert move.turned or (np.roll(move.origin, (move.dy, move.dx), (0, 1)) == move.cells).all()
    for was, _ in found.recoloured:
        was.paint(told, True)
    assert told[old != new].all()
    assert bool(changes(old, new)) == (old != new).any()


def test_many_like_tiles_that_toggle_share_their_lines():
    before, after = (
        drawn(tiled(64), *((SHAPES[3], 10 * n, 5, colours) for n in range(1, 5)))
        for colours in ([8, 9], [9, 8])
    )
    assert changes(before, after) == [
        "4 objects recoloured 8→9: 4×4 at (10,5) (20,5) (30,5) (40,5)",
        "4 objects recoloured 9→8: 2×2 at (11,6) (21,6) (31,6) (41,6)",
    ]


def test_a_floor_whose_pattern_repeats_at_the_stride_does_not_move_with_a_sprite():
    floor = np.where(np.indices((64, 64)).sum(axis=0) % 5, 2, 3).astype(np.int8)
    floor[:20], floor[25:], floor[:, :10], floor[:, 40:] = 0, 0, 0, 0
    before, after = floor.copy(), floor.copy()
    before[20:25, 20:25] = after[20:25, 25:30] = 9
    assert changes(before, after) == ["5×5 object (colour 9) moved right 5 to (25,20)"]
