"""Keys 1 and 2 move the hero forward and back. Keys 3 and 4 turn it and move it on."""

from functools import partial

from arc_games.generator.runtime.board import DOWN, HERO, KEYS, BoardRule
from arc_games.generator.runtime.world import Face, Move, Thing


class Steering(BoardRule):
    part = "control"
    kinds = (HERO,)
    takes = ("hero count", "heading", "state space")

    def attach(self) -> None:
        self.heading = self.world.slot("heading")
        for key, direction in KEYS.items():
            self.world.moves.append(Move(key, partial(self.drive, direction)))

    def drive(self, relative: int) -> None:
        direction = (self.world.values[self.heading] + relative) % 4
        if relative != DOWN:
            self.world.values[self.heading] = direction
        self.world.walk(direction)

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "hero":
            return face._replace(turns=self.world.values[self.heading])
        return face
