"""There are two heroes, and key 5 passes control from one to the other."""

from functools import partial

from arc_games.generator.runtime.board import HERO, USE_KEY, BoardRule
from arc_games.generator.runtime.world import Face, Move, Thing


class Selecting(BoardRule):
    kinds = (HERO,)
    gives = ("weight",)
    takes = ("hero count", "use key", "state space")

    def attach(self) -> None:
        board = self.world
        board.moves.append(Move(USE_KEY, partial(board.cycle, board.active, len(board.heroes))))

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "hero":
            return face._replace(changed=thing.number != self.world.values[self.world.active])
        return face
