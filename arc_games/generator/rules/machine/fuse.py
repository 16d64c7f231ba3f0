"""It is fatal for a gauge with a fuse to stop on its last notch."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind, Picture


class Fuse(MachineRule):
    kinds = (Kind("fuse", "badge"),)
    obstacle = True

    def attach(self) -> None:
        self.gauge = self.world.all("fuse")[0].place
        self.world.after.append(self.blow)

    def blow(self) -> None:
        self.world.dead = self.world.values[self.gauge] == self.world.sizes[self.gauge] - 1

    def pictures(self) -> list[Picture]:
        x, y, _, _ = self.world.level["notches"][self.gauge][-1]
        width, height = self.world.look["notch"]
        colour = self.world.look["kinds"]["fuse"]["second"]
        return [Picture("fuse notch", x, y, 1, [colour * width] * height)]
