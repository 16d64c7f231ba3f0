"""Keys 3 and 4 move a cursor along the buttons, and key 5 presses the one that it marks."""

from functools import partial

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Move, Picture, Thing


class Cursor(MachineRule):
    part = "control"
    takes = ("state space",)

    def attach(self) -> None:
        machine = self.world
        self.cursor = machine.slot("cursor")
        machine.moves += [
            Move(3, partial(machine.cycle, self.cursor, len(machine.buttons), -1)),
            Move(4, partial(machine.cycle, self.cursor, len(machine.buttons))),
            Move(5, lambda: machine.press(self.marked())),
        ]

    def marked(self) -> Thing:
        return self.world.buttons[self.world.values[self.cursor]]

    def pictures(self) -> list[Picture]:
        x, y, width, _ = self.world.area(self.marked())
        return [Picture("cursor", x, y - 3, 2, [self.world.look["ink"] * width] * 2)]
