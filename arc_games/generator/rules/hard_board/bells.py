"""A few moves after a bell is stepped on, shut grilles open and open ones shut."""

from functools import partial
from typing import ClassVar

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Bells(BoardRule):
    kinds = (Kind("bell", "item"), Kind("grille", "barrier", 2, 2))
    options: ClassVar = {"moves": (2, 3, 4)}

    def attach(self) -> None:
        board = self.world
        self.wait, self.rung = board.slot("bell wait"), board.slot("bell rung")
        self.opens_at = {each.place: 1 - n % 2 for n, each in enumerate(board.all("grille"))}
        for bell in board.all("bell"):
            board.on_visit(bell.place, partial(board.assign, self.wait, self.chosen["moves"] + 1))
        for cell in self.opens_at:
            board.gates[cell] = lambda piece, cell, direction: self.is_open(cell)
        board.after.append(self.tick)

    def tick(self) -> None:
        values = self.world.values
        if values[self.wait]:
            values[self.wait] -= 1
            values[self.rung] ^= not values[self.wait]

    def is_open(self, cell: int) -> bool:
        return self.opens_at[cell] == self.world.values[self.rung]

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "bell":
            return face._replace(changed=self.world.values[self.wait] > 0)
        return face._replace(changed=self.is_open(thing.place)) if thing.kind == "grille" else face
