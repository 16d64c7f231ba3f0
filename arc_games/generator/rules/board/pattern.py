"""Stepping on a lamp changes its colour. Each must match the colour shown above its column."""

from functools import partial

from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.world import Face, Goal, Kind, Picture, Target, Thing


class Pattern(Goal[Board]):
    kinds = (Kind("lamp", "floor", 2, 3, tinted=True),)

    def attach(self) -> None:
        board = self.world
        self.lamps = board.all("lamp")
        self.slots = [board.slot(f"lamp {lamp.value}") for lamp in self.lamps]
        for lamp, slot in zip(self.lamps, self.slots, strict=True):
            board.on_visit(lamp.place, partial(board.cycle, slot, 2))
        # Two lamps in one column would have one place to show their colours in.
        self.legible = len({lamp.place % board.width for lamp in self.lamps}) == len(self.lamps)

    def met(self) -> list[Target]:
        return [tuple(self.world.values[slot] for slot in self.slots)] if self.legible else []

    def distance(self, target: Target) -> int:
        board, lamps = self.world, zip(self.lamps, self.slots, target, strict=True)
        wrong = [lamp.place for lamp, slot, colour in lamps if board.values[slot] != colour]
        return 100 * len(wrong) + board.nearest(wrong)

    def face(self, thing: Thing, face: Face) -> Face:
        if thing.kind == "lamp":
            return Face(tint=2 + self.world.values[self.slots[thing.value]])
        return face

    def pictures(self) -> list[Picture]:
        board, width = self.world, self.world.width
        return [
            board.picture(f"pattern-{n}", "lamp", lamp.place % width - width, Face(tint=2 + colour))
            for n, (lamp, colour) in enumerate(zip(self.lamps, board.target, strict=True))
        ]
