"""The hero picks up keys, and each key opens one lock."""

from functools import partial

from arc_games.generator.runtime.board import BoardRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Keys(BoardRule):
    kinds = (Kind("key", "item", tinted=True), Kind("lock", "barrier", tinted=True))

    def attach(self) -> None:
        board = self.world
        self.taken, self.opened = board.slot("keys taken"), board.slot("locks opened")
        for key in board.all("key"):
            board.on_visit(key.place, partial(board.set_bit, self.taken, key.value))
        for lock in board.all("lock"):
            board.gates[lock.place] = partial(self.admits, lock)
            board.on_visit(lock.place, partial(board.set_bit, self.opened, lock.value))

    def admits(self, lock: Thing, piece: int, cell: int, direction: int) -> bool:
        board = self.world
        if board.bit(self.opened, lock.value):
            return True
        if "matching keys" in board.twists:
            return piece in board.heroes and board.bit(self.taken, lock.value)
        spare = board.values[self.taken].bit_count() > board.values[self.opened].bit_count()
        return piece in board.heroes and spare

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind in ("key", "lock"):
            slot = self.taken if thing.kind == "key" else self.opened
            return face._replace(hidden=self.world.bit(slot, thing.value))
        return face
