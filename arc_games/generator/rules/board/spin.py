"""Stepping on a compass turns the controls, so that each action moves the hero another way."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Spin(BoardRule):
    part = "twist"
    kinds = (Kind("compass", "arrow"),)
    takes = ("heading",)
    options: ClassVar = {"turns": (1, 2, 2, 3)}

    def attach(self) -> None:
        board = self.world
        self.spun = board.slot("spun")
        for compass in board.all("compass"):
            board.on_visit(compass.place, partial(board.cycle, self.spun, 4, self.chosen["turns"]))
            board.steering.append(lambda direction: (direction + board.values[self.spun]) % 4)

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "compass":
            return face._replace(turns=self.world.values[self.spun])
        return face
