"""A guard walks to and fro, one cell for each move. Meeting it is fatal."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Patrols(BoardRule):
    kinds = (Kind("guard", "piece"),)
    takes = ("clock",)
    obstacle = True

    def attach(self) -> None:
        guard = self.world.all("guard")[0]
        self.guard, self.heading = guard.number, self.world.slot("guard heading", guard.value)
        self.world.bumps.append(partial(self.world.fatal_meeting, self.guard))
        self.world.after.append(self.march)

    def march(self) -> None:
        values = self.world.values
        if not self.world.move(self.guard, values[self.heading]) and not self.world.dead:
            values[self.heading] = (values[self.heading] + 2) % 4

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "guard":
            return face._replace(turns=self.world.values[self.heading])
        return face
