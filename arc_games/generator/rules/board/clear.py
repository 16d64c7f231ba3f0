"""The level is won when the hero has collected every gem."""

from functools import partial

from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.world import Face, Goal, Kind, Target, Thing


class Clear(Goal[Board]):
    kinds = (Kind("gem", "item", 2, 3),)

    def attach(self) -> None:
        board = self.world
        self.gems, self.collected = board.all("gem"), board.slot("gems")
        for gem in self.gems:
            board.on_visit(gem.place, partial(board.set_bit, self.collected, gem.number))

    def met(self) -> list[Target]:
        return [()] if self.world.values[self.collected].bit_count() == len(self.gems) else []

    def distance(self, target: Target) -> int:
        board = self.world
        left = [gem.place for gem in self.gems if not board.bit(self.collected, gem.number)]
        return 100 * len(left) + board.nearest(left)

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(hidden=True) if self.world.bit(self.collected, thing.number) else face
