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
        marked = [machine.level["notches"][n][mark] for n, mark in enumerate(machine.target)]
        return [Picture(f"mark-{n}", x, y, 2, rows) for n, (_, _, x, y) in enumerate(marked)]
