"""A hero that steps on a portal comes out at the other one."""

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Kind


class Portals(BoardRule):
    kinds = (Kind("portal", "floor", 2, 2),)
    gives = ("transport",)

    def attach(self) -> None:
        cells = [portal.place for portal in self.world.all("portal")]
        self.ring = cells if "third portal" in self.world.twists else cells[:2]
        self.riders = self.world.subjects["transport"]
        for cell in self.ring:
            self.world.arrivals[cell] = self.send

    def send(self, piece: int, cell: int, direction: int) -> None:
        far = self.ring[self.ring.index(cell) - 1]
        if piece in self.riders and not self.world.occupied(far):
            self.world.values[piece] = far
            self.world.record()
