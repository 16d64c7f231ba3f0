"""One gauge has a last notch of another colour, and it is fatal for it to stop there."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Face, Kind, Picture, Thing


class Fuse(MachineRule):
    kinds = (Kind("fuse", "badge"),)
    obstacle = True

    def attach(self) -> None:
        self.gauge = self.world.all("fuse")[0].place
        self.world.after.append(self.blow)

    def blow(self) -> None:
        self.world.dead = self.world.values[self.gauge] == self.world.sizes[self.gauge] - 1

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(hidden=True) if thing.kind == "fuse" else face

    def pictures(self) -> list[Picture]:
        x, y, _, _ = self.world.level["notches"][self.gauge][-1]
        width, height = self.world.look["notch"]
        colour = self.world.look["kinds"]["fuse"]["second"]
        return [Picture("fuse notch", x, y, 1, [colour * width] * height)]
