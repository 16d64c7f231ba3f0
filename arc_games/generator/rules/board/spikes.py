"""Spikes rise on every second or third move, and are fatal to a hero that is then on them."""

from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Spikes(BoardRule):
    kinds = (Kind("spike", "floor", 2, 4),)
    takes = ("clock",)
    obstacle = True
    options: ClassVar = {"period": (2, 3)}

    def attach(self) -> None:
        self.clock = self.world.slot("spike clock", 1)
        self.cells = {spike.place for spike in self.world.all("spike")}
        self.world.after.append(self.tick)

    def tick(self) -> None:
        board = self.world
        board.cycle(self.clock, self.chosen["period"])
        if board.values[self.clock] == 0:
            board.dead = any(board.values[hero] in self.cells for hero in board.heroes)

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "spike":
            return face._replace(changed=self.world.values[self.clock] == 0)
        return face
