"""A gauge with a motor moves on by itself after every second or third move."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Kind


class Motors(MachineRule):
    part = "twist"
    kinds = (Kind("motor", "badge"),)
    options: ClassVar = {"period": (2, 3), "notches": (1, -1)}

    def attach(self) -> None:
        self.clock = self.world.slot("motor clock")
        self.world.after += [partial(self.tick, motor.place) for motor in self.world.all("motor")]

    def tick(self, gauge: int) -> None:
        self.world.cycle(self.clock, self.chosen["period"])
        if not self.world.values[self.clock]:
            self.world.turn(gauge, self.chosen["notches"])
