"""Draws the layout of a board at random, and makes small changes to it."""

from collections import Counter
from random import Random

from arc_games.generator.runtime.board import NOWHERE, neighbours
from arc_games.generator.runtime.world import Json, Kind, State


class BoardLayouts:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._largest = random.choice([(10, 8), (10, 8), (11, 9), (9, 10), (12, 8)])
        self._rooms = random.random() < 0.5

    def draw(self, kinds: list[Kind], size: float) -> Json:
        """A kind that is listed twice gets twice as many things."""
        random = self._random
        # Each further piece multiplies the states by the number of cells.
        crowded = sum(kind.role == "piece" for kind in kinds) > 2
        width, height = (
            round(6.6 + (side - 6.6 - crowded) * size + random.uniform(-0.6, 0.4))
            for side in self._largest
        )
        level: Json = {"width": width, "cells": self._walls(width, height), "things": []}
        counts = Counter[str]()
        for kind in sorted(kinds, key=lambda kind: (kind.name != "hero", kind.role != "piece")):
            for _ in range(random.randint(kind.fewest, kind.most if size > 0.3 else kind.fewest)):
                if not self._free(level):
                    return self.draw(kinds, size + 0.05)
                value = counts[kind.name] if kind.tinted else random.randrange(4)
                level["things"].append([kind.name, self._place(level, kind, []), value])
                counts[kind.name] += 1
        self._open_gaps(level)
        return level

    def change(self, level: Json, kinds: list[Kind], idle: list[Kind], route: list[State]) -> Json:
        """`idle` are the kinds whose rules do not matter yet on `route`, the best solution."""
        random, roll = self._random, self._random.random()
        level = level | {"things": [list(thing) for thing in level["things"]]}
        free = self._free(level)
        path = [cell for cell in free if any(state[0] == cell for state in route)]
        if roll < (0.65 if idle else 0.35) and free:
            among = idle if idle and roll < 0.5 else kinds
            kind = random.choice([kind for kind in among if kind.most] or kinds[:1])
            thing = random.choice([each for each in level["things"] if each[0] == kind.name])
            if kind.role == "gap":
                self._open_gaps(level)
                return level
            if kind.role != "arrow" or random.random() < 0.6:
                thing[1] = self._place(level, kind, path if random.random() < 0.6 else [])
            if not kind.tinted:
                thing[2] = random.randrange(4)
            return level
        if roll < 0.88 and free:
            _set(level, random.choice(path if path and random.random() < 0.7 else free), "#")
        if roll > 0.78 or random.random() < 0.3:
            walls = [cell for cell in _inside(level) if level["cells"][cell] == "#"]
            _set(level, random.choice(walls or free), ".")
        return level

    def _walls(self, width: int, height: int) -> str:
        random = self._random
        level = {"width": width, "cells": "#" * width * height}
        inside = _inside(level)
        floor, wanted = set(inside), len(inside) * random.uniform(0.62, 0.8)
        while len(floor) > wanted:
            cell, stride = random.choice(inside), random.choice([1, width])
            wall = {cell + stride * n for n in range(random.randint(2, 4) if self._rooms else 1)}
            if _connected(floor - wall, width):
                floor -= wall
        return "".join("." if cell in floor else "#" for cell in range(width * height))

    def _free(self, level: Json) -> list[int]:
        taken = {thing[1] for thing in level["things"]}
        return [
            cell for cell in _inside(level) if level["cells"][cell] == "." and cell not in taken
        ]

    def _place(self, level: Json, kind: Kind, path: list[int]) -> int:
        """A barrier prefers a narrow passage, and a crate prefers room to move in."""
        links = neighbours(level["width"], level["cells"])
        cells = path or self._free(level)
        exits = {cell: 4 - links[cell].count(NOWHERE) for cell in cells}
        if kind.role == "barrier":
            cells = [cell for cell in cells if exits[cell] == 2] or cells
        elif kind.name == "crate":
            cells = [cell for cell in cells if exits[cell] > 2] or cells
        return self._random.choice(cells)

    def _open_gaps(self, level: Json) -> None:
        """Put the two gaps, if the level has them, opposite each other in the outer wall."""
        gaps = [thing for thing in level["things"] if thing[0] == "gap"]
        width, count, inside = level["width"], len(level["cells"]), _inside(level)
        for gap in gaps:
            _set(level, gap[1], "." if gap[1] in inside else "#")
        if gaps:
            row, column = divmod(self._random.choice(inside), width)
            across = (row * width, 1), (row * width + width - 1, -1)
            down = (column, width), (count - width + column, -width)
            for gap, (cell, inward) in zip(gaps, self._random.choice([across, down]), strict=True):
                gap[1] = cell
                _set(level, cell, ".")
                _set(level, cell + inward, ".")


def _inside(level: Json) -> list[int]:
    width, count = level["width"], len(level["cells"])
    return [cell for cell in range(width, count - width) if 0 < cell % width < width - 1]


def _set(level: Json, cell: int, symbol: str) -> None:
    level["cells"] = level["cells"][:cell] + symbol + level["cells"][cell + 1 :]


def _connected(floor: set[int], width: int) -> bool:
    left, pending = set(floor), [min(floor)]
    while pending:
        if (cell := pending.pop()) in left:
            left.remove(cell)
            pending += [cell - 1, cell + 1, cell - width, cell + width]
    return not left
