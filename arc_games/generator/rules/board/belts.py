"""After every move, a belt carries the hero on it one cell along."""

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Kind


class Belts(BoardRule):
    kinds = (Kind("belt", "arrow", 2, 4),)
    gives = ("transport", "arrows to turn")

    def attach(self) -> None:
        self.belts = {belt.place: belt.value for belt in self.world.all("belt")}
        self.riders, self.turned = self.world.subjects["transport"], self.world.slot("turned")
        self.world.after.append(self.convey)

    def convey(self) -> None:
        values = self.world.values
        for piece in sorted(self.riders):
            if values[piece] in self.belts:
                self.world.move(piece, (self.belts[values[piece]] + values[self.turned]) % 4)
