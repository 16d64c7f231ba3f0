"""A button opens a hatch for a few moves. Nothing on the screen counts them."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Timers(BoardRule):
    kinds = (Kind("timer", "item"), Kind("hatch", "barrier"))
    options: ClassVar = {"moves": (4, 5, 6, 7)}

    def attach(self) -> None:
        board = self.world
        self.left = board.slot("moves left")
        for timer in board.all("timer"):
            board.on_visit(timer.place, partial(board.assign, self.left, self.chosen["moves"] + 1))
        for hatch in board.all("hatch"):
            board.gates[hatch.place] = lambda *_: board.values[self.left] > 0
        board.after.append(lambda: board.assign(self.left, max(board.values[self.left] - 1, 0)))

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind in ("timer", "hatch"):
            return face._replace(changed=self.world.values[self.left] > 0)
        return face
