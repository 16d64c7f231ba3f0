"""A click on a button presses it."""

from functools import partial

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import CLICK, Move, Thing


class Clicking(MachineRule):
    part = "control"
    weight = 2

    def attach(self) -> None:
        machine = self.world
        for button in machine.buttons:
            machine.moves.append(
                Move(CLICK, partial(self.press, button), partial(machine.area, button))
            )

    def press(self, button: Thing) -> None:
        self.world.press(button)
