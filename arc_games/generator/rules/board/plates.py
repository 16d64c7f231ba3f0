"""A door is open only while some piece stands on the plate."""

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Plates(BoardRule):
    kinds = (Kind("plate", "floor"), Kind("door", "barrier"))
    needs = ("weight",)

    def attach(self) -> None:
        self.plate = self.world.all("plate")[0].place
        for door in self.world.all("door"):
            self.world.gates[door.place] = lambda *_: self.world.occupied(self.plate)

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "door":
            return face._replace(changed=self.world.occupied(self.plate))
        return face
