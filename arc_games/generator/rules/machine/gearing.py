"""Buttons move a gauge with a cog backward, or twice as far."""

from typing import ClassVar

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind


class Gearing(MachineRule):
    part = "twist"
    kinds = (Kind("cog", "badge"),)
    options: ClassVar = {"ratio": (-1, 2)}

    def attach(self) -> None:
        for cog in self.world.all("cog"):
            self.world.ratios[cog.place] = self.chosen["ratio"]
