"""A button pours one gauge into another, until the first is empty or the second is full."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind, Thing


class Pour(MachineRule):
    kinds = (Kind("spout", "button", tinted=True),)

    def attach(self) -> None:
        self.world.effects["spout"] = self.pour

    def pour(self, button: Thing) -> None:
        machine = self.world
        source, sink = machine.values[button.place], machine.values[button.value]
        poured = min(source, machine.sizes[button.value] - 1 - sink)
        machine.set({button.place: source - poured, button.value: sink + poured})
