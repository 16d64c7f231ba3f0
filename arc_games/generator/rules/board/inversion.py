"""Stepping on an inverter reverses gravity."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Inversion(BoardRule):
    part = "twist"
    kinds = (Kind("inverter", "item"),)
    needs = ("gravity",)

    def attach(self) -> None:
        board = self.world
        self.inverted = board.slot("inverted")
        for inverter in board.all("inverter"):
            board.on_visit(inverter.place, partial(board.cycle, self.inverted, 2))

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "inverter":
            return face._replace(changed=bool(self.world.values[self.inverted]))
        return face
