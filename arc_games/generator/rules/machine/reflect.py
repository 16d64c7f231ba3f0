"""A button moves its gauge as far from one end as it was from the other."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind


class Reflect(MachineRule):
    kinds = (Kind("reflector", "button"),)

    def attach(self) -> None:
        machine = self.world
        machine.effects["reflector"] = lambda button: machine.set(
            {button.place: machine.sizes[button.place] - 1 - machine.values[button.place]}
        )
