import random
from collections import deque, namedtuple
from dataclasses import dataclass, field

import numpy as np
import pytest

from worldmodel.faults import ContractError
from worldmodel.keys import StateKey

Point = namedtuple("Point", "x y")


@dataclass
class Crate:
    place: object
    cache: list = field(default_factory=list, compare=False)


class Piece:
    def __init__(self, place):
        self.place = place


class SlottedPiece:
    __slots__ = ("place",)

    def __init__(self, place):
        self.place = place


SHAPES = {
    "list": list,
    "deque": deque,
    "nested lists": lambda cells: [list(cells[:2]), list(cells[2:])],
    "dict": lambda cells: dict(random.sample(list(enumerate(cells)), len(cells))),
    "set": lambda cells: set(enumerate(cells)),
    "array": np.array,
    "array of objects": lambda cells: np.array([[cell] for cell in cells] + [None], dtype=object),
    "bytearray": lambda cells: bytearray(cell + 2 for cell in cells),
    "dataclass": lambda cells: Crate(list(cells), cache=[random.random()]),
    "plain object": Piece,
    "slots": SlottedPiece,
    "objects in a tuple": lambda cells: Point(Piece(cells[0]), tuple(map(Piece, cells[1:]))),
}


@pytest.mark.parametrize("size", [4, 40])
@pytest.mark.parametrize("shape", SHAPES)
def test_keys_are_equal_exactly_when_states_are(shape, size):
    chance, build = random.Random(size), SHAPES[shape]
    # Python hashes -1 and -2 alike, so a key that is a bare hash would fail here.
    rows = {(*(0,) * (size - 4), *chance.choices([-2, -1, 0], k=4)) for _ in range(60)}
    careful = StateKey(build((9,) * size))
    careful(build((8,) * size))
    for key in (careful, careful.quickest()):
        assert len({key(build(row)) for row in rows}) == len(rows)
        assert all(key(build(row)) == key(build(row)) for row in rows)


def test_a_hashable_state_is_its_own_key():
    state = Point((1, 2), frozenset({3}))
    key = StateKey(state).quickest()
    assert key(state) is state
    assert key(Point([1, 2], {3})) == state


def test_a_layout_that_all_states_share_is_not_looked_into():
    layout = Piece(np.zeros((64, 64)))
    key = StateKey((layout, 0))
    layout.distances = {"computed": "later"}
    assert key((layout, 1)) == (layout, 1)


def test_objects_that_refer_to_each_other_have_a_key():
    def ring(place):
        piece = Piece(place)
        piece.next = Piece(piece)
        return piece

    key = StateKey()
    assert key(ring(1)) == key(ring(1)) != key(ring(2))


def test_a_value_that_can_be_neither_hashed_nor_looked_into_asks_for_a_key():
    class Sealed:
        __slots__, __hash__ = (), None

        def __eq__(self, other):
            return True

    with pytest.raises(ContractError, match=r"holds a Sealed, so the world model needs key"):
        StateKey()([Sealed()])
