"""The hero cannot stop on ice unless something is in its way."""

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Kind


class Ice(BoardRule):
    kinds = (Kind("ice", "floor", 3, 6),)
    gives = ("transport",)
    takes = ("slipping",)

    def attach(self) -> None:
        self.riders = self.world.subjects["transport"]
        for patch in self.world.all("ice"):
            self.world.arrivals[patch.place] = self.slip

    def slip(self, piece: int, cell: int, direction: int) -> None:
        if piece in self.riders:
            self.world.move(piece, direction)
