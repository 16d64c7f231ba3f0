"""A click on a shutter opens the shut ones and shuts the open ones, unless one is in use."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import CLICK, Face, Kind, Move, Thing


class Levers(BoardRule):
    kinds = (Kind("shutter", "barrier", 2, 3),)
    takes = ("click",)

    def attach(self) -> None:
        board = self.world
        self.thrown = board.slot("lever thrown")
        self.opens_at = {each.place: 1 - n % 2 for n, each in enumerate(board.all("shutter"))}
        for cell in self.opens_at:
            board.gates[cell] = lambda piece, cell, direction: self.is_open(cell)
            board.moves.append(Move(CLICK, self.throw, partial(board.area, cell)))

    def throw(self) -> None:
        if not any(map(self.world.occupied, self.opens_at)):
            self.world.cycle(self.thrown, 2)

    def is_open(self, cell: int) -> bool:
        return self.opens_at[cell] == self.world.values[self.thrown]

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(changed=self.is_open(thing.place)) if thing.kind == "shutter" else face
