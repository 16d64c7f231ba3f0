"""The board of letters that the player was shown at each step. The log holds only the frames."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from zstandard import ZstdError

from arc_schema.viewer.following import Pending
from arc_schema.viewer.frames import packed
from arc_schema.viewer.overview import Document
from events.episode import Episode
from events.types import FrameObserved, Step
from worldmodel.board import BoardReader
from worldmodel.board.looks import Look
from worldmodel.board.reader import Tiles
from worldmodel.host.history import decoded


class _Board(NamedTuple):
    """`lattice` is a tile's width and height and the first one's x and y, or None among sprites.

    `places` has a column, a row and the number of a look for each cell.
    """

    lattice: tuple[int, int, int, int] | None
    places: bytes


class Letters:
    """A world model may declare other tiles, and the letters are then read anew from the start.

    So `tiles` has those that held when each step was played.
    """

    def __init__(self, episode: Episode, tiles: Sequence[Tiles]) -> None:
        self._episode, self._tiles = episode, tiles
        self._readers: dict[Tiles, BoardReader] = {}
        self._boards: list[_Board | None] = []
        self._numbers: dict[Look, int] = {}

    def document(self, steps: range, seconds: float) -> Document:
        """A board depends on all before it. Raises Pending if `seconds` are too few."""
        deadline = time.monotonic() + seconds
        while (step := len(self._boards)) < min(steps.stop, len(self._tiles)):
            if time.monotonic() > deadline:
                raise Pending
            self._read_towards(step)
        boards = self._boards[steps.start : steps.stop]
        places = b"".join(board.places for board in boards if board)
        shown = set(np.frombuffer(places, "<i4")[2::3].tolist())
        return {
            "boards": [
                board and {"lattice": board.lattice, "size": len(board.places) // 4, "tiles": tiles}
                for board, tiles in zip(boards, self._tiles[steps.start : steps.stop], strict=True)
            ],
            "places": packed(places),
            "looks": {n: _look(look) for look, n in self._numbers.items() if n in shown},
            "firsts": [
                {**_look(look), "tiles": tiles}
                for tiles in set(self._tiles[steps.start : steps.stop])
                for look, *_ in self._readers[tiles].looks.by_letter.values()
                if look.born < steps.stop
            ],
        }

    def _read_towards(self, step: int) -> None:
        tiles = self._tiles[step]
        if tiles not in self._readers:
            self._readers[tiles] = BoardReader(tiles, self._episode.game.world)
        reader = self._readers[tiles]
        has_frame = _show(reader, self._episode.timeline[reader.steps])
        if reader.steps > step:
            self._boards.append(self._board(reader) if has_frame and reader.fits else None)

    def _board(self, reader: BoardReader) -> _Board:
        numbers, (height, width), (_, x, y) = self._numbers, reader.tile_shape, reader.lattice
        places = [
            value
            for cell, look in reader.reading.items()
            for value in (*cell, numbers.setdefault(look, len(numbers)))
        ]
        lattice = (width, height, x, y) if reader.on_grid else None
        return _Board(lattice, np.array(places, "<i4").tobytes())


def _show(reader: BoardReader, step: Step) -> bool:
    """Return whether the step had a frame to read."""
    try:
        seen = decoded(step)
    except (ZstdError, ValueError):
        reader.steps += 1
        return False
    reader.see(seen)
    return isinstance(step, FrameObserved)


def _look(look: Look) -> Document:
    height, width = look.pixels.shape
    picture = {"width": width, "height": height, "cells": look.pixels.ravel().tolist()}
    return {"letter": look.letter, "born": look.born, **picture}
