"""After the hero steps on a booster, its next few moves go twice as far. No count is shown."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Boost(BoardRule):
    part = "twist"
    kinds = (Kind("booster", "item"),)
    takes = ("stride",)
    options: ClassVar = {"moves": (2, 3, 4)}

    def attach(self) -> None:
        board = self.world
        self.left = board.slot("boosts left")
        for pad in board.all("booster"):
            board.on_visit(pad.place, partial(board.assign, self.left, self.chosen["moves"] + 1))
            board.walked.append(self.boost)

    def boost(self, hero: int, origin: int, direction: int) -> None:
        values = self.world.values
        if 0 < values[self.left] <= self.chosen["moves"]:
            self.world.move(hero, direction)
        values[self.left] = max(values[self.left] - 1, 0)

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "booster":
            return face._replace(changed=self.world.values[self.left] > 0)
        return face
