"""The hero must visit the beacons in the order shown above the board, or begin them again."""

from functools import partial

from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.world import Face, Goal, Kind, Picture, Target, Thing


class Order(Goal[Board]):
    kinds = (Kind("beacon", "item", 2, 3, tinted=True),)

    def attach(self) -> None:
        self.beacons, self.lit = self.world.all("beacon"), self.world.slot("beacons lit")
        for beacon in self.beacons:
            self.world.on_visit(beacon.place, partial(self.visit, beacon.value))

    def visit(self, number: int) -> None:
        lit = self.world.values[self.lit]
        if number >= lit:
            self.world.values[self.lit] = lit + 1 if number == lit else 0

    def met(self) -> list[Target]:
        return [()] if self.world.values[self.lit] == len(self.beacons) else []

    def distance(self, target: Target) -> int:
        left = [beacon.place for beacon in self.beacons[self.world.values[self.lit] :]]
        return 100 * len(left) + self.world.nearest(left[:1])

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "beacon":
            return face._replace(changed=thing.value < self.world.values[self.lit])
        return face

    def pictures(self) -> list[Picture]:
        board = self.world
        return [
            board.picture(f"order-{n}", "beacon", 1 + n - board.width, board.face_of(beacon))
            for n, beacon in enumerate(self.beacons)
        ]
