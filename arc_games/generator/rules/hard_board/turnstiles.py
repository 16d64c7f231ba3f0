"""A turnstile opens on the second or third visit to a treadle, and shuts on the next."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Turnstiles(BoardRule):
    kinds = (Kind("treadle", "item"), Kind("turnstile", "barrier"))
    options: ClassVar = {"period": (3, 4)}

    def attach(self) -> None:
        board = self.world
        self.visits = board.slot("treadle visits")
        for treadle in board.all("treadle"):
            board.on_visit(treadle.place, partial(board.cycle, self.visits, self.chosen["period"]))
        for turnstile in board.all("turnstile"):
            board.gates[turnstile.place] = lambda *_: self.is_open()

    def is_open(self) -> bool:
        return self.world.values[self.visits] == self.chosen["period"] - 1

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "treadle":
            return face._replace(changed=self.world.values[self.visits] > 0)
        return face._replace(changed=self.is_open()) if thing.kind == "turnstile" else face
