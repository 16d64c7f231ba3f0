import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers

from tests.kit.worlds import played
from worldmodel.perception import Lattice, changes, find_lattice, objects, show, tile_map


@given(arrays(np.int8, (7, 9), elements=integers(0, 2)))
def test_objects_are_the_connected_areas_of_one_colour(grid):
    owner = {cell: item for item in objects(grid) for cell in item.cells}
    assert len(owner) == grid.size == sum(item.size for item in set(owner.values()))
    for (x, y), item in owner.items():
        assert grid[y, x] == item.colour and owner[item.centre] is item
        beside = [owner[cell] for cell in ((x + 1, y), (x, y + 1)) if cell in owner]
        assert all((other is item) == (other.colour == item.colour) for other in beside)


def test_areas_that_only_touch_at_a_corner_are_apart():
    assert len(objects([[1, 0], [0, 1]], ignore=0)) == 2


def test_changes_are_told_by_object():
    before = np.zeros((64, 64), np.int8)
    before[20:22, 10:15], before[22:25, 10:15], before[60, :40] = 12, 9, 11
    after = np.roll(before, -5, axis=0)
    after[55], after[60, :38] = 0, 11
    assert changes(before, after) == [
        "5×5 object (colour 9+12) moved up 5 to (10,15)",
        "2×1 at (38,60): 11→0 ×2",
    ]
    assert changes(before, before) == []


def test_like_tiles_that_trade_colours_are_told_in_place():
    before, after = np.zeros((2, 64, 64), np.int8)
    for place, colour in enumerate((1, 2, 3, 1, 2)):
        before[:2, place * 3 : place * 3 + 2] = after[:2, (place + 1) % 5 * 3 :][:, :2] = colour
    assert changes(before, after) == [
        "5 objects of 2×2 recoloured: (0,0) 1→2 (3,0) 2→1 (6,0) 3→2 (9,0) 1→3 (12,0) 2→1"
    ]


def test_many_like_specks_take_one_line():
    before, after = np.zeros((2, 64, 64), np.int8)
    before[:30:3, 5], after[:30:3, 20] = 7, 7
    assert changes(before, after) == [
        "10 patches of 1×1 within 1×28 at (5,0): each 7→0 ×1",
        "10 patches of 1×1 within 1×28 at (20,0): each 0→7 ×1",
    ]


def test_the_lattice_and_tile_map_of_a_bundled_game():
    grid = played("maze", [])[0].grid
    assert find_lattice(grid) == Lattice(5, 2, 0)
    kinds, patterns = tile_map(grid)
    assert kinds.shape == (12, 12) and (patterns[kinds[2, 2]] == grid[10:15, 12:17]).all()


def test_equal_rows_are_written_once():
    assert show([[1, 15], [1, 15], [-1, 0]], x=9, y=4).splitlines()[1:] == [
        "y     90",
        "4-5   1f",
        "6     .0",
    ]
