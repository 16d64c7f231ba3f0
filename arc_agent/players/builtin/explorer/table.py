"""Columns of numbers that grow as rows are set, so that many rows can be read at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float64]


class Table:
    """Integer columns, but for those named in `floats`. What was never set reads as zero."""

    def __init__(self, *integers: str, floats: tuple[str, ...] = ()) -> None:
        self._length, self._capacity = 0, 256
        self._columns: dict[str, NDArray[Any]] = {
            name: np.zeros(self._capacity, float if name in floats else np.int64)
            for name in (*integers, *floats)
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: self._length]

    def get(self, name: str, rows: Ids) -> NDArray[Any]:
        values: NDArray[Any] = self._columns[name].take(rows, mode="clip")
        return values

    def set(self, row: int, **values: float) -> None:
        # The last row stays empty: it is what `get` finds for any row beyond.
        if row + 1 >= self._capacity:
            more = row + 2
            self._columns = {name: np.pad(old, (0, more)) for name, old in self._columns.items()}
            self._capacity += more
        self._length = max(self._length, row + 1)
        for name, value in values.items():
            self._columns[name][row] = value
