"""The hero must visit the beacons in the order shown above the board."""

from functools import partial

from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.world import Face, Goal, Kind, Picture, Target, Thing


class Order(Goal[Board]):
    """The last beacon is the target, and so it is not one of the level's things."""

    kinds = (Kind("beacon", "item", 1, 2, tinted=True),)

    def attach(self) -> None:
        self.beacons, self.lit = self.world.all("beacon"), self.world.slot("beacons lit")
        for beacon in self.beacons:
            self.world.on_visit(beacon.place, partial(self.visit, beacon.value))

    def visit(self, number: int) -> None:
        if number == self.world.values[self.lit]:
            self.world.values[self.lit] += 1

    def met(self) -> list[Target]:
        values = self.world.values
        done = values[self.lit] == len(self.beacons)
        return [
            (values[n],) for n in self.world.heroes if done and values[n] not in self.world.taken
        ]

    def distance(self, target: Target) -> int:
        left = [*(beacon.place for beacon in self.beacons[self.world.values[self.lit] :]), *target]
        return 100 * len(left) + self.world.nearest(left[:1])

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "beacon":
            return face._replace(changed=thing.value < self.world.values[self.lit])
        return face

    def pictures(self) -> list[Picture]:
        board, last = self.world, Face(tint=len(self.beacons))
        return [
            board.picture(f"order-{n}", "beacon", 1 + n - board.width, face)
            for n, face in enumerate([*map(board.face_of, self.beacons), last])
        ] + [board.picture("last beacon", "beacon", board.target[0], last)]
