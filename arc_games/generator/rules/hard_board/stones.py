"""Key 5 exchanges the hero with a stone, even through walls, if they share a row or column."""

from arc_games.generator.runtime.board import USE_KEY, BoardRule
from arc_games.generator.runtime.world import Face, Kind, Move, Thing


class Stones(BoardRule):
    kinds = (Kind("stone", "piece"),)
    gives = ("weight",)
    takes = ("use key", "hero count", "state space")

    def attach(self) -> None:
        self.stone = self.world.all("stone")[0].number
        self.world.moves.append(Move(USE_KEY, self.exchange))

    def in_line(self) -> bool:
        values, width = self.world.values, self.world.width
        (y, x), (row, column) = divmod(values[0], width), divmod(values[self.stone], width)
        return y == row or x == column

    def exchange(self) -> None:
        values = self.world.values
        if self.in_line():
            values[0], values[self.stone] = values[self.stone], values[0]

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(changed=self.in_line()) if thing.kind == "stone" else face
