"""A spring throws the hero two cells onward, over whatever lies between."""

from arc_games.generator.runtime.board import NOWHERE, BoardRule
from arc_games.generator.runtime.world import Kind


class Springs(BoardRule):
    kinds = (Kind("spring", "item", 1, 2),)
    gives = ("transport",)

    def attach(self) -> None:
        self.riders = self.world.subjects["transport"]
        for spring in self.world.all("spring"):
            self.world.arrivals[spring.place] = self.throw

    def throw(self, piece: int, cell: int, direction: int) -> None:
        board = self.world
        between = cell + (-board.width, 1, board.width, -1)[direction]
        landing = board.links[between][direction]
        if piece in self.riders and landing != NOWHERE and not board.occupied(landing):
            gate = board.gates.get(landing)
            if gate is None or gate(piece, landing, direction):
                board.put(piece, landing, direction)
