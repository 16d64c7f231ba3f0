"""A button moves its own gauge and another in turn. Nothing on the screen says which is next."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind, Thing


class Seesaw(MachineRule):
    kinds = (Kind("seesaw", "button", tinted=True),)

    def attach(self) -> None:
        self.side = self.world.slot("seesaw side")
        self.world.effects["seesaw"] = self.rock

    def rock(self, button: Thing) -> None:
        self.world.turn(button.value if self.world.values[self.side] else button.place, 1)
        self.world.cycle(self.side, 2)
