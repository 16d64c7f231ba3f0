"""A pit is fatal to the hero."""

from functools import partial

from arc_games.generator.runtime.board import NOWHERE, BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Pits(BoardRule):
    kinds = (Kind("pit", "floor", 2, 4),)
    obstacle = True

    def attach(self) -> None:
        self.filled, self.fallers = self.world.slot("filled"), self.world.subjects["falling"]
        for pit in self.world.all("pit"):
            self.world.gates[pit.place] = partial(self.admits, pit.number)
            self.world.arrivals[pit.place] = partial(self.swallow, pit.number)

    def admits(self, number: int, piece: int, cell: int, direction: int) -> bool:
        return piece in self.fallers or self.world.bit(self.filled, number)

    def swallow(self, number: int, piece: int, cell: int, direction: int) -> None:
        board = self.world
        if board.bit(self.filled, number):
            return
        if piece in board.heroes:
            board.dead = True
        else:
            board.values[piece] = NOWHERE
            board.set_bit(self.filled, number)

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(hidden=True) if self.world.bit(self.filled, thing.number) else face
