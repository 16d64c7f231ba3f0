"""The level is won when a hero has collected every coin, and then reaches the chest."""

from functools import partial

from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.world import Face, Goal, Kind, Picture, Target, Thing


class Fetch(Goal[Board]):
    kinds = (Kind("coin", "item", 1, 2), Kind("chest", "target", 0, 0))

    def attach(self) -> None:
        board = self.world
        self.coins, self.collected = board.all("coin"), board.slot("coins")
        for coin in self.coins:
            board.on_visit(coin.place, partial(board.set_bit, self.collected, coin.number))

    def is_open(self) -> bool:
        return self.world.values[self.collected].bit_count() == len(self.coins)

    def met(self) -> list[Target]:
        board = self.world
        cells = board.values[: len(board.heroes)] if self.is_open() else []
        return [(cell,) for cell in cells if cell not in board.taken]

    def distance(self, target: Target) -> int:
        board = self.world
        left = [coin.place for coin in self.coins if not board.bit(self.collected, coin.number)]
        return 100 * len(left) + board.nearest(left or list(target))

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(hidden=True) if self.world.bit(self.collected, thing.number) else face

    def pictures(self) -> list[Picture]:
        face = Face(changed=self.is_open())
        return [self.world.picture("chest", "chest", self.world.target[0], face)]
