"""Draws the layout of a board at random, and makes small changes to it.

A board begins cramped, because rules matter more and states are fewer there, and then grows.
"""

from collections import Counter
from random import Random

from arc_games.generator.runtime.board import NOWHERE, neighbours
from arc_games.generator.runtime.world import Json, Kind, State

_CHANGES = ["idle", "thing", "wall", "shift", "carve", "stretch", "extend"]
# The odds of each change, for each purpose.
_TO_MATTER = [8, 5, 3, 2, 2, 0, 0]
_TO_LENGTHEN = [0, 5, 2, 2, 1, 3, 7]
_TO_TIGHTEN = [0, 8, 2, 3, 3, 1, 2]


class BoardLayouts:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._largest = random.choice([(10, 8), (11, 9), (11, 10), (12, 9)])
        self._openness = random.uniform(0.1, 0.45)

    def draw(self, kinds: list[Kind], size: float) -> Json:
        """A kind that is listed twice gets twice as many things."""
        random = self._random
        ordered = sorted(kinds, key=lambda kind: (kind.name != "hero", kind.role != "piece"))
        things = [
            kind
            for kind in ordered
            for _ in range(random.randint(kind.fewest, kind.most if size > 0.3 else kind.fewest))
        ]
        # Each further piece multiplies the states by the number of cells.
        pieces = sum(kind.role == "piece" for kind in kinds)
        cells = len(things) + round(random.uniform(7, 11) + 14 * size / pieces**1.5)
        width, height = 6, 6
        while (width - 2) * (height - 2) < 1.45 * cells and (width, height) != self._largest:
            width = min(width + random.randrange(2), self._largest[0])
            height = min(height + random.randrange(2), self._largest[1])
        level: Json = {"width": width, "cells": "#" * width * height, "things": []}
        self._carve(level, cells, self._openness + 0.15 * (pieces > 1))
        counts = Counter[str]()
        for kind in things:
            value = counts[kind.name] if kind.tinted else random.randrange(4)
            level["things"].append([kind.name, self._place(level, kind, []), value])
            counts[kind.name] += 1
        self._open_gaps(level)
        return level

    def change(self, level: Json, kinds: list[Kind], idle: list[Kind], route: list[State]) -> Json:
        """`idle` are the kinds whose rules do not matter yet on `route`, the best solution."""
        return self._change(level, kinds, idle, route, _TO_MATTER if idle else _TO_LENGTHEN)

    def tighten(self, level: Json, kinds: list[Kind], route: list[State]) -> Json:
        """A change that seldom digs a passage, since walking along one takes no thought."""
        return self._change(level, kinds, [], route, _TO_TIGHTEN)

    def _change(
        self, level: Json, kinds: list[Kind], idle: list[Kind], route: list[State], odds: list[int]
    ) -> Json:
        random = self._random
        level = level | {"things": [list(thing) for thing in level["things"]]}
        free, visited = _free(level), {state[0] for state in route}
        path = [cell for cell in free if cell in visited]
        change = random.choices(_CHANGES, odds)[0] if free else "carve"
        if change in ("idle", "thing"):
            kind = random.choice([k for k in (idle if change == "idle" else kinds) if k.most])
            thing = random.choice([each for each in level["things"] if each[0] == kind.name])
            if kind.role == "gap":
                self._open_gaps(level)
                return level
            if kind.role != "arrow" or random.random() < 0.6:
                on_path = change == "idle" and random.random() < 0.7
                thing[1] = self._place(level, kind, path if on_path else [])
            if not kind.tinted:
                thing[2] = random.randrange(4)
        if change in ("wall", "shift"):
            _set(level, random.choice(path if path and random.random() < 0.5 else free), "#")
        if change in ("carve", "shift"):
            self._carve(level, random.randint(1, 2), 0.5)
        if change == "stretch":
            self._stretch(level, at_edge=False)
        if change == "extend":
            self._extend(level, kinds, route[-1][0])
        return level

    def trim(self, level: Json) -> Json:
        """The level with no more than one line of wall on each side."""
        width, cells = level["width"], level["cells"]
        floor = [divmod(cell, width) for cell in range(len(cells)) if cells[cell] == "."]
        rows, columns = (
            list(range(max(min(used) - 1, 0), min(max(used) + 2, count)))
            for used, count in zip(
                zip(*floor, strict=True), (len(cells) // width, width), strict=True
            )
        )
        level = level | {"things": [list(thing) for thing in level["things"]]}
        _keep(level, rows, columns)
        return level

    def _carve(self, level: Json, count: int, openness: float) -> None:
        """Turn walls beside the floor into floor. With little openness, they form passages."""
        random, inside = self._random, _inside(level)
        for _ in range(count):
            cells, width = level["cells"], level["width"]
            sides = {
                cell: (
                    cells[cell - 1] + cells[cell + 1] + cells[cell - width] + cells[cell + width]
                )
                for cell in inside
                if cells[cell] == "#"
            }
            beside = [cell for cell in sides if "." in sides[cell]]
            tips = [cell for cell in beside if sides[cell].count(".") == 1]
            chosen = (tips if random.random() > openness else beside) or beside or inside
            _set(level, random.choice(chosen), ".")

    def _extend(self, level: Json, kinds: list[Kind], end: int) -> None:
        """Dig a short passage from the hero, an item or the route's end, and move it in there."""
        random, width, inside = self._random, level["width"], set(_inside(level))
        movable = {kind.name for kind in kinds if kind.role == "item"} | {"hero"}
        things = [thing for thing in level["things"] if thing[0] in movable] + [["", end]]
        steps, dug = (-1, 1, -width, width), False
        for thing in random.sample(things, len(things)):
            for _ in range(random.randint(1, 3)):
                cells = level["cells"]
                walls = [
                    c for step in steps if (c := thing[1] + step) in inside and cells[c] == "#"
                ]
                tips = [c for c in walls if sum(cells[c + step] == "." for step in steps) == 1]
                if tips:
                    thing[1], dug = random.choice(tips), True
                    _set(level, thing[1], ".")
            if dug:
                return
        self._stretch(level, at_edge=all(thing[0] != "gap" for thing in level["things"]))

    def _stretch(self, level: Json, at_edge: bool) -> None:
        """Repeat one row or column, without its things."""
        width = level["width"]
        columns, rows = list(range(width)), list(range(len(level["cells"]) // width))
        lines, largest = self._random.choice(list(zip((columns, rows), self._largest, strict=True)))
        if len(lines) < largest:
            repeated = self._random.choice([0, lines[-1]] if at_edge else lines[1:-1])
            lines.insert(repeated, repeated)
        _keep(level, rows, columns)
        openings, inside = {thing[1] for thing in level["things"]}, set(_inside(level))
        for cell in set(range(len(level["cells"]))) - inside - openings:
            _set(level, cell, "#")

    def _place(self, level: Json, kind: Kind, path: list[int]) -> int:
        """A barrier prefers a passage, an item a dead end, and a crate room to move in."""
        links = neighbours(level["width"], level["cells"])
        cells = path or _free(level)
        exits = {"barrier": (2,), "item": (1,), "piece": (3, 4)}.get(kind.role, ())
        preferred = [cell for cell in cells if 4 - links[cell].count(NOWHERE) in exits]
        return self._random.choice(
            preferred if preferred and self._random.random() < 0.6 else cells
        )

    def _open_gaps(self, level: Json) -> None:
        """Put the two gaps, if the level has them, opposite each other in the outer wall."""
        gaps = [thing for thing in level["things"] if thing[0] == "gap"]
        if not gaps:
            return
        width, count, inside = level["width"], len(level["cells"]), _inside(level)
        for gap in gaps:
            _set(level, gap[1], "." if gap[1] in inside else "#")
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


def _free(level: Json) -> list[int]:
    taken = {thing[1] for thing in level["things"]}
    return [cell for cell in _inside(level) if level["cells"][cell] == "." and cell not in taken]


def _keep(level: Json, rows: list[int], columns: list[int]) -> None:
    """Rebuild the level from these of its rows and columns."""
    origins = [row * level["width"] + column for row in rows for column in columns]
    level |= {"width": len(columns), "cells": "".join(level["cells"][cell] for cell in origins)}
    for thing in level["things"]:
        thing[1] = origins.index(thing[1])


def _set(level: Json, cell: int, symbol: str) -> None:
    level["cells"] = level["cells"][:cell] + symbol + level["cells"][cell + 1 :]
