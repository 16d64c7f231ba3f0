"""A button exchanges the readings of two gauges, as far as each can hold them."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind


class Exchange(MachineRule):
    kinds = (Kind("exchanger", "button", tinted=True),)

    def attach(self) -> None:
        machine, values = self.world, self.world.values
        machine.effects["exchanger"] = lambda button: machine.set(
            {button.place: values[button.value], button.value: values[button.place]}
        )
