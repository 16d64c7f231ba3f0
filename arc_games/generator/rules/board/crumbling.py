"""A weak floor falls away when the hero leaves it, and cannot be entered again."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Crumbling(BoardRule):
    kinds = (Kind("weak", "floor", 2, 3),)
    obstacle = True

    def attach(self) -> None:
        self.fallen = self.world.slot("fallen")
        for weak in self.world.all("weak"):
            self.world.gates[weak.place] = partial(self.admits, weak.number)
            self.world.departures[weak.place] = partial(self.fall, weak.number)

    def admits(self, number: int, piece: int, cell: int, direction: int) -> bool:
        return not self.world.bit(self.fallen, number)

    def fall(self, number: int, piece: int, cell: int, direction: int) -> None:
        if piece in self.world.heroes:
            self.world.set_bit(self.fallen, number)

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(changed=True) if self.world.bit(self.fallen, thing.number) else face
