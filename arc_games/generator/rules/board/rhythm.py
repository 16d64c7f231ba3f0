"""Every second or third move goes two cells. Nothing on the screen counts the moves."""

from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule


class Rhythm(BoardRule):
    part = "style"
    takes = ("stride", "state space", "clock")
    options: ClassVar = {"period": (2, 3)}

    def attach(self) -> None:
        self.beat = self.world.slot("beat")
        self.world.stride = self.stride

    def stride(self, hero: int, direction: int) -> bool:
        board = self.world
        if not board.move(hero, direction):
            return False
        board.values[self.beat] = (board.values[self.beat] + 1) % self.chosen["period"]
        if board.values[self.beat] == 0:
            board.move(hero, direction)
        return True
