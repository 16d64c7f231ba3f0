"""Boulders fall after every move, and the hero can push them sideways."""

from typing import ClassVar

from arc_games.generator.runtime.board import DOWN, LEFT, RIGHT, UP, BoardRule
from arc_games.generator.runtime.world import Kind


class Gravity(BoardRule):
    kinds = (Kind("boulder", "piece"),)
    gives = ("weight",)
    takes = ("edges",)
    options: ClassVar = {"direction": (DOWN, DOWN, UP, LEFT, RIGHT)}

    def attach(self) -> None:
        self.boulders = [thing.number for thing in self.world.all("boulder")]
        self.inverted = self.world.slot("inverted")
        self.world.bumps.append(self.push)
        self.world.after.append(self.fall)

    def push(self, piece: int, other: int, direction: int) -> bool:
        board, sideways = self.world, (direction - self.chosen["direction"]) % 2 == 1
        pushed = sideways and piece in board.heroes and other in self.boulders
        return pushed and board.move(other, direction)

    def fall(self) -> None:
        direction = (self.chosen["direction"] + 2 * self.world.values[self.inverted]) % 4
        for boulder in self.boulders:
            while self.world.move(boulder, direction):
                pass
