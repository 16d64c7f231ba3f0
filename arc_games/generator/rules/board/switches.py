"""Stepping on a switch opens the shut gates and shuts the open ones."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Switches(BoardRule):
    kinds = (Kind("switch", "item"), Kind("gate", "barrier", 2, 3))

    def attach(self) -> None:
        board = self.world
        self.thrown = board.slot("switch thrown")
        self.opens_at = {gate.place: 1 - n % 2 for n, gate in enumerate(board.all("gate"))}
        for switch in board.all("switch"):
            board.on_visit(switch.place, partial(board.cycle, self.thrown, 2))
        for cell in self.opens_at:
            board.gates[cell] = lambda piece, cell, direction: self.is_open(cell)

    def is_open(self, cell: int) -> bool:
        return self.opens_at[cell] == self.world.values[self.thrown]

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "switch":
            return face._replace(changed=bool(self.world.values[self.thrown]))
        return face._replace(changed=self.is_open(thing.place)) if thing.kind == "gate" else face
