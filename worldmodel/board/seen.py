"""What the frames so far have shown. Boards are drawn and judged with it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from worldmodel.board.lattice import PIXELS
from worldmodel.board.looks import Looks
from worldmodel.board.margins import Margins
from worldmodel.board.tiles import Reading
from worldmodel.contract import SIDE


class Seen:
    """`grid` is the last frame, and `reading` has its look in each cell."""

    def __init__(self) -> None:
        self.looks, self.lattice = Looks(), PIXELS
        self.grid = np.zeros((SIDE, SIDE), np.int8)
        self.margins = Margins(self.grid)
        self.reading: Reading = {}
        self._reading_before: Reading = {}

    @property
    def has_hindsight(self) -> bool:
        """Whether the last frame may have changed how some letter is drawn."""
        return self.lattice.size == 1 or self.looks.step in self.looks.variants

    @contextmanager
    def without_hindsight(self) -> Iterator[None]:
        """Letters are drawn as they would have been before the last frame was seen.

        A letter's first look stays, since to name that letter is to predict it.
        """
        looks, reading, by_letter = self.looks, self.reading, self.looks.by_letter
        new = looks.variants.get(looks.step, [])
        looks.by_letter = {k: [x for x in known if x not in new] for k, known in by_letter.items()}
        self.reading = self._reading_before
        try:
            yield
        finally:
            looks.by_letter, self.reading = by_letter, reading
