"""Sets of cells as Python integers, on which a shift or an overlap is one quick operation."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.perception.components import Object


class Bitmaps:
    """For grids of one shape. Rows lie twice their width apart, so that no shift wraps around."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._height, self._width = shape
        self._stride = 2 * self._width

    def of_mask(self, mask: NDArray[Any]) -> int:
        padded = np.zeros((self._height, self._stride), dtype=bool)
        padded[:, : self._width] = mask
        return int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")

    def of_object(self, item: Object) -> int:
        shape = sum(((1 << n) - 1) << (dy * self._stride + dx) for dy, dx, n in item.shape)
        return shape << self.offset(item.x, item.y)

    def mask(self, bits: int) -> NDArray[np.bool_]:
        count = self._height * self._stride
        packed = (bits & ((1 << count) - 1)).to_bytes(count // 8 + 1, "little")
        cells = np.unpackbits(np.frombuffer(packed, np.uint8), count=count, bitorder="little")
        return cells.reshape(self._height, self._stride)[:, : self._width].astype(bool)

    def offset(self, dx: int, dy: int) -> int:
        return dy * self._stride + dx

    def vector(self, offset: int) -> tuple[int, int]:
        dy, dx = divmod(offset + self._width, self._stride)
        return dx - self._width, dy

    def grown(self, bits: int) -> int:
        """With the eight neighbours of each cell."""
        bits |= bits << 1 | bits >> 1
        return bits | bits << self._stride | bits >> self._stride

    def offsets_into(self, bits: int, area: int) -> Iterator[int]:
        """Every shift that puts all of these cells inside the area."""
        first = (bits & -bits).bit_length() - 1
        rest, places = bits >> first, area
        while rest and places:
            cell = rest.bit_length() - 1
            places &= area >> cell
            rest ^= 1 << cell
        while places:
            place = places.bit_length() - 1
            places ^= 1 << place
            if place != first:
                yield place - first


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def shifted(bits: int, offset: int) -> int:
    return bits << offset if offset >= 0 else bits >> -offset
