"""A pressed button lights up, and takes effect only when the next one is pressed."""

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Face, Thing


class Delay(MachineRule):
    part = "style"
    takes = ("state space",)

    def attach(self) -> None:
        self.waiting = self.world.slot("waiting", -1)
        self.world.press = self.press

    def press(self, button: Thing) -> None:
        machine = self.world
        if machine.values[self.waiting] >= 0:
            machine.operate(machine.things[machine.values[self.waiting]])
        machine.values[self.waiting] = button.number

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(changed=thing.number == self.world.values[self.waiting])
