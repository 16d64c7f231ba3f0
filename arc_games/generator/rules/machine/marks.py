"""The level is won when every gauge stands at its mark."""

from arc_games.generator.runtime.machine import Machine
from arc_games.generator.runtime.world import Goal, Picture, Target


class Marks(Goal[Machine]):
    needs = ("drive",)

    def met(self) -> list[Target]:
        return [tuple(self.world.values[: len(self.world.sizes)])]

    def distance(self, target: Target) -> int:
        return sum(abs(self.world.values[gauge] - mark) for gauge, mark in enumerate(target))

    def pictures(self) -> list[Picture]:
        machine, rows = self.world, [self.world.look["ink"] * 2] * 2
        return [
            Picture(f"mark-{gauge}", *machine.level["notches"][gauge][mark][2:], 2, rows)
            for gauge, mark in enumerate(machine.target)
        ]
