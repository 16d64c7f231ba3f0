"""A click in the hero's row or column moves it one cell toward the click."""

from functools import partial

from arc_games.generator.runtime.board import HERO, BoardRule
from arc_games.generator.runtime.world import CLICK, Area, Move


class Pointing(BoardRule):
    part = "control"
    kinds = (HERO,)
    takes = ("click",)

    def attach(self) -> None:
        for direction in range(4):
            walk = partial(self.world.walk, direction)
            self.world.moves.append(Move(CLICK, walk, partial(self.area, direction)))

    def area(self, direction: int) -> Area:
        board, tile = self.world, self.world.look["tile"]
        x, y = board.corner(board.values[board.values[board.active]])
        return (
            (x, 0, tile, y),
            (x + tile, y, 64 - x - tile, tile),
            (x, y + tile, tile, 64 - y - tile),
            (0, y, x, tile),
        )[direction]
