"""Bars and rows of pips that follow the action count, the lives or the level."""

from worldmodel.board.bars.bar import Bar
from worldmodel.board.bars.tracking import Bars

__all__ = ["Bar", "Bars"]
