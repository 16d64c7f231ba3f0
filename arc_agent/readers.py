"""Keeps each live episode's board reader, so that a reply reads only the new frames."""

import weakref

from events.episode import Episode
from events.types import FrameObserved, Step
from worldmodel.board import BoardReader
from worldmodel.board.reader import Tiles
from worldmodel.contract import DecodedStep

# By the id of the episode. An entry goes when its episode does.
_readers: dict[int, BoardReader] = {}


def tiles_of(episode: Episode) -> Tiles:
    """Replies read the board as the world model does, so that both use the same letters."""
    return (episode.backtest and episode.backtest.tiles) or ()


def reader_at(episode: Episode, number: int, tiles: Tiles | None = None) -> BoardReader:
    """The reader after a step. It is shared, so take what is needed before the next call."""
    tiles = tiles_of(episode) if tiles is None else tiles
    reader = _readers.get(id(episode))
    if reader is None:
        weakref.finalize(episode, _readers.pop, id(episode), None)
    if reader is None or reader.tiles != tiles or reader.steps > number + 1:
        reader = _readers[id(episode)] = BoardReader(tiles)
    for step in episode.timeline[reader.steps : number + 1]:
        reader.see(last_frame(step))
    return reader


def last_frame(step: Step) -> DecodedStep:
    grid = step.grid if isinstance(step, FrameObserved) else None
    return DecodedStep(step.action, grid, step.level, dead=step.state == "GAME_OVER")
