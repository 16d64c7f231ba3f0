"""From one visit to a clutch until the next, each move goes the way that the one before asked."""

from arc_games.generator.runtime.board import NOWHERE, BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Lag(BoardRule):
    part = "twist"
    kinds = (Kind("clutch", "floor"),)
    takes = ("heading",)

    def attach(self) -> None:
        board = self.world
        self.waiting = board.slot("waiting direction", NOWHERE)
        for clutch in board.all("clutch"):
            board.arrivals[clutch.place] = self.toggle
            board.steering.append(self.postpone)

    def toggle(self, piece: int, cell: int, direction: int) -> None:
        values = self.world.values
        if piece in self.world.heroes:
            values[self.waiting] = direction if values[self.waiting] == NOWHERE else NOWHERE

    def postpone(self, direction: int) -> int:
        values = self.world.values
        if values[self.waiting] != NOWHERE:
            direction, values[self.waiting] = values[self.waiting], direction
        return direction

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "clutch":
            return face._replace(changed=self.world.values[self.waiting] != NOWHERE)
        return face
