"""Stepping on a crank rotates every belt and valve."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Turntable(BoardRule):
    part = "twist"
    kinds = (Kind("crank", "item"),)
    needs = ("arrows to turn",)
    options: ClassVar = {"turns": (1, 2, 2)}

    def attach(self) -> None:
        board = self.world
        self.turned = board.slot("turned")
        for crank in board.all("crank"):
            board.on_visit(crank.place, partial(board.cycle, self.turned, 4, self.chosen["turns"]))

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind in ("belt", "valve"):
            return face._replace(turns=thing.value + self.world.values[self.turned])
        return face
