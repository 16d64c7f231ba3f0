"""Entering a vane in the direction in which it points opens a sluice. Any other way shuts it."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Vanes(BoardRule):
    kinds = (Kind("vane", "arrow"), Kind("sluice", "barrier"))

    def attach(self) -> None:
        board = self.world
        self.open = board.slot("sluice open")
        for vane in board.all("vane"):
            board.arrivals[vane.place] = partial(self.enter, vane.value)
        for sluice in board.all("sluice"):
            board.gates[sluice.place] = lambda *_: board.values[self.open]

    def enter(self, pointing: int, piece: int, cell: int, direction: int) -> None:
        self.world.values[self.open] = int(direction == pointing)

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "sluice":
            return face._replace(changed=bool(self.world.values[self.open]))
        return face
