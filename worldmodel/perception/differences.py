"""Sorts the changed cells of a step into recolourings, moves and what is left."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from events.worlds import MOST_SYMBOLS
from worldmodel.perception.background import Background
from worldmodel.perception.components import Object, extent, objects
from worldmodel.perception.moves import MoveFinder, ObjectMove
from worldmodel.perception.parts import Parts, floor_kinds, kind
from worldmodel.perception.text import HEX

Mask = NDArray[np.bool_]
# A change with more pieces than this is a new picture, in which no object can be followed.
_MOST_PIECES, _MOST_COMPARED = 900, 20
_FLOOR_TILES = 10


@dataclass
class Differences:
    """Every changed cell is in a move, in a recoloured object, or in `rest`.

    `covered` and `uncovered` are the objects that a move hid or showed, other than floor.
    """

    old: NDArray[Any]
    new: NDArray[Any]
    rest: Mask
    moves: list[ObjectMove] = field(default_factory=list)
    recoloured: list[tuple[Object, Object]] = field(default_factory=list)
    covered: list[Object] = field(default_factory=list)
    uncovered: list[Object] = field(default_factory=list)
    touched: list[Object] = field(default_factory=list)
    glyphs: str = HEX

    def named(self, value: int) -> str:
        """ARC's colours go by their numbers, and other symbols by their glyphs."""
        plain = self.glyphs == HEX or not 0 <= value < len(self.glyphs)
        return str(value) if plain else repr(self.glyphs[value])


def differences(
    old: NDArray[Any], new: NDArray[Any], earlier: Iterable[ArrayLike] = ()
) -> Differences:
    changed = old != new
    found = Differences(old, new, changed.copy())
    pieces = changed[:, 1:] & ((new[:, 1:] != new[:, :-1]) | (old[:, 1:] != old[:, :-1]))
    if not changed.any() or np.count_nonzero(pieces) > _MOST_PIECES:
        return found
    background = Background([*earlier, old])
    before, after = objects(old), objects(new)
    kept = set(before) & set(after)
    gone, come = ([item for item in side if item not in kept] for side in (before, after))
    found.touched = gone + come
    restlessness = background.restlessness(old, new)
    places = {(item.x, item.y, item.shape): item for item in gone}
    in_place = [(was, now) for now in come if (was := places.get((now.x, now.y, now.shape)))]
    fixed = {item for pair in _surely_recoloured(in_place, restlessness) for item in pair}
    held = old.copy()
    for was, now in in_place:
        if was in fixed:
            was.paint(held, now.colour)
    for area in _traded_colours(old, new):
        held[area] = new[area]
        fixed |= {item for item in found.touched if _within(item, area)}
    gone, come = ([item for item in side if item not in fixed] for side in (gone, come))
    parts = Parts((held, new), (gone, come), kept, restlessness, background, held != old)
    found.moves = MoveFinder(parts).moves()
    left, reached = np.zeros((2, *old.shape), dtype=bool)
    for move in found.moves:
        left, reached = left | move.origin, reached | move.cells
    found.rest &= ~(left | reached)
    for was, now in in_place:
        if was.size > 1 and _within(was, found.rest):
            found.recoloured.append((was, now))
            was.paint(found.rest, False)
    floors = floor_kinds(kept, _FLOOR_TILES)
    hid, showed = reached & ~left, left & ~reached
    found.covered = _hidden(gone, hid, set(new[showed].tolist()), floors)
    found.uncovered = _hidden(come, showed, set(old[hid].tolist()), floors)
    return found


def _surely_recoloured(
    in_place: list[tuple[Object, Object]], restlessness: NDArray[np.float64]
) -> Iterator[tuple[Object, Object]]:
    """Like shapes that trade colours could be read as moves, but recolouring is the smaller change.

    The exception is a sprite that walks from one floor tile to another of its own shape.
    """
    groups: dict[Any, list[tuple[Object, Object]]] = {}
    for pair in in_place:
        groups.setdefault(pair[0].shape, []).append(pair)
    for group in groups.values():
        shares = [restlessness[item.colour % 256] for pair in group for item in pair]
        if len(group) > 1 and group[0][0].size > 2 and min(shares) > max(shares) / 2:
            yield from group
    by_colours: dict[tuple[int, int], list[Object]] = {}
    for was, now in in_place:
        by_colours.setdefault((was.colour, now.colour), []).append(was)
    for was, now in in_place:
        # A sprite whose two colours trade places.
        others = by_colours.get((now.colour, was.colour), [])[:_MOST_COMPARED]
        if any(other.shape != was.shape and _boxes_overlap(was.box, other.box) for other in others):
            yield was, now


def _traded_colours(old: NDArray[Any], new: NDArray[Any]) -> Iterator[Mask]:
    """Yield each pattern whose two colours trade places, which can look like a shift by one.

    A sprite that does shift also trades colours, but with the floor that lies around it.
    """
    lower = np.minimum(old, new).astype(int)
    pairs = np.where(old != new, lower * MOST_SYMBOLS + np.maximum(old, new), 0)
    for item in objects(pairs):
        if item.colour and item.size > 4:
            item.paint(area := np.zeros(old.shape, dtype=bool), True)
            low, high = area & (old < new), area & (old > new)
            if low.any() and high.any() and _boxes_overlap(extent(low), extent(high)):
                around = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in item.box)
                ring = old[around][~area[around]]
                if 4 * np.isin(ring, old[area]).sum() < ring.size:
                    yield area


def _boxes_overlap(one: tuple[slice, slice], other: tuple[slice, slice]) -> bool:
    return all(a.start < b.stop and b.start < a.stop for a, b in zip(one, other, strict=True))


def _hidden(items: list[Object], area: Mask, colours: set[int], floors: set[Any]) -> list[Object]:
    """What shows at the other end of a move is the floor, and so is a very common shape."""
    return [
        item
        for item in items
        if item.colour not in colours and kind(item) not in floors and _within(item, area)
    ]


def _within(item: Object, mask: Mask) -> bool:
    dy, dx, _ = item.shape[0]
    if not mask[item.y + dy, item.x + dx]:
        return False
    return all(mask[item.y + y, item.x + x : item.x + x + n].all() for y, x, n in item.shape)
