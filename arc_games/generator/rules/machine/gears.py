"""A button moves two gauges at once."""

from typing import ClassVar

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind, Thing


class Gears(MachineRule):
    kinds = (Kind("gear", "button", 1, 2, tinted=True),)
    gives = ("drive",)
    options: ClassVar = {"ratio": (1, -1, 2, -2)}

    def attach(self) -> None:
        self.world.effects["gear"] = self.turn

    def turn(self, button: Thing) -> None:
        self.world.turn(button.place, 1)
        self.world.turn(button.value, self.chosen["ratio"])
