"""A valve can be entered only in the direction in which it points."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Kind


class Valves(BoardRule):
    kinds = (Kind("valve", "arrow", 2, 3),)
    gives = ("arrows to turn",)
    obstacle = True

    def attach(self) -> None:
        self.turned = self.world.slot("turned")
        for valve in self.world.all("valve"):
            self.world.gates[valve.place] = partial(self.admits, valve.value)

    def admits(self, pointing: int, piece: int, cell: int, direction: int) -> bool:
        return direction == (pointing + self.world.values[self.turned]) % 4
