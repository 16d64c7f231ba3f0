"""The board library: frames as letters, so that a world model needs only the game's rules."""

from worldmodel.board.board import Board
from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.reader import BoardReader

__all__ = ["MOVES", "Board", "BoardReader", "Cell"]
