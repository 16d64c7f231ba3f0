"""A cracked block breaks when it is hit a few times. Only the first hit shows."""

from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Cracks(BoardRule):
    kinds = (Kind("block", "barrier"),)
    options: ClassVar = {"hits": (2, 3)}

    def attach(self) -> None:
        self.hits = self.world.slot("hits")
        self.world.gates[self.world.all("block")[0].place] = self.hit

    def hit(self, piece: int, cell: int, direction: int) -> bool:
        broken = self.world.values[self.hits] == self.chosen["hits"]
        if not broken and piece in self.world.heroes:
            self.world.values[self.hits] += 1
        return broken

    def face(self, thing: Thing, face: Face) -> Face:
        hits = self.world.values[self.hits]
        if thing.kind == "block" and hits:
            return Face(tint=3, hidden=hits == self.chosen["hits"])
        return face
