"""After the hero steps on a whirl, the controls are turned for a few moves. No count is shown."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Dizziness(BoardRule):
    part = "twist"
    kinds = (Kind("whirl", "floor", 1, 2),)
    takes = ("heading",)
    options: ClassVar = {"moves": (3, 4, 5), "turns": (1, 2, 3)}

    def attach(self) -> None:
        board = self.world
        self.left = board.slot("dizzy moves left")
        for whirl in board.all("whirl"):
            board.on_visit(whirl.place, partial(board.assign, self.left, self.chosen["moves"]))
        board.steering += [self.turn] if board.all("whirl") else []

    def turn(self, direction: int) -> int:
        if not self.world.values[self.left]:
            return direction
        self.world.values[self.left] -= 1
        return (direction + self.chosen["turns"]) % 4

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "whirl":
            return face._replace(changed=self.world.values[self.left] > 0)
        return face
