"""A second hero moves with the first, as its mirror image or its copy."""

from typing import ClassVar

from arc_games.generator.runtime.board import HERO, BoardRule
from arc_games.generator.runtime.world import Face, Thing


class Twins(BoardRule):
    kinds = (HERO,)
    gives = ("weight",)
    takes = ("hero count", "state space")
    # Bit 0 mirrors up and down, and bit 1 mirrors left and right.
    options: ClassVar = {"mirror": (0, 1, 2, 2, 3)}

    def attach(self) -> None:
        if len(self.world.heroes) > 1:
            self.world.walked.append(self.follow)

    def follow(self, hero: int, origin: int, direction: int) -> None:
        mirrored = self.chosen["mirror"] >> direction % 2 & 1
        self.world.stride(1, (direction + 2 * mirrored) % 4)

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(changed=True) if thing.kind == "hero" and thing.number else face
