"""A pool gives the hero its colour, and a filter admits only a hero of its own colour."""

from functools import partial

from arc_games.generator.runtime.board import NOWHERE, BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Paint(BoardRule):
    kinds = (Kind("pool", "floor", 2, 2, tinted=True), Kind("filter", "barrier", 1, 2, tinted=True))
    takes = ("hero count",)

    def attach(self) -> None:
        board = self.world
        self.colour = board.slot("colour", NOWHERE)
        for pool in board.all("pool"):
            board.on_visit(pool.place, partial(board.assign, self.colour, pool.value))
        for each in board.all("filter"):
            board.gates[each.place] = partial(self.admits, each.value)

    def admits(self, colour: int, piece: int, cell: int, direction: int) -> bool:
        return piece in self.world.heroes and self.world.values[self.colour] == colour

    def face(self, thing: Thing, face: Face) -> Face:
        colour = self.world.values[self.colour]
        return face._replace(tint=colour) if thing.kind == "hero" and colour != NOWHERE else face
