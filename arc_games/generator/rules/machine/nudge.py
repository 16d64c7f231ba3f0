"""A button moves its gauge a fixed number of notches."""

from typing import ClassVar

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind


class Nudge(MachineRule):
    kinds = (Kind("nudge", "button", 1, 2),)
    gives = ("drive",)
    options: ClassVar = {"notches": (1, 1, -1, 2)}

    def attach(self) -> None:
        notches = self.chosen["notches"]
        self.world.effects["nudge"] = lambda button: self.world.turn(button.place, notches)
