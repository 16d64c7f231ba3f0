"""Bars and rows of pips that follow the action count, the lives or the level."""

from worldmodel.bars.bar import Bar
from worldmodel.bars.tracking import Bars

__all__ = ["Bar", "Bars"]
