"""A gauge with a ratchet is held still on every second or third move."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind


class Ratchets(MachineRule):
    part = "twist"
    kinds = (Kind("ratchet", "badge"),)
    obstacle = True
    options: ClassVar = {"period": (2, 3)}

    def attach(self) -> None:
        machine = self.world
        clock = machine.slot("ratchet clock")
        for ratchet in machine.all("ratchet"):
            machine.holds[ratchet.place] = lambda: machine.values[clock] == 1
            machine.after.append(partial(machine.cycle, clock, self.chosen["period"]))
