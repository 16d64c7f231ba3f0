"""Finds what moved between two frames.

A part may have moved if it fits, whole, into the cells that gained its colour. Parts that touch
and share a shift make one object. Of the readings that fit, those about restless colours and
short distances come first, so that a sprite moves and its floor stays.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from worldmodel.perception.bitmaps import shifted, union
from worldmodel.perception.parts import Motion, Part, Parts
from worldmodel.perception.turning import turned

_MOST_PLACES, _MOST_SHIFTS, _MOST_ROUNDS = 48, 150, 24
# Specks match by coincidence, unless one is alone and near, or goes with a larger object.
_SPECK, _DETAIL, _NEAR = 2, 8, 8


@dataclass(frozen=True, eq=False)
class ObjectMove:
    """An object was at `origin` and is at `cells`. The shift is that of the corner of its box."""

    origin: NDArray[np.bool_]
    cells: NDArray[np.bool_]
    dx: int
    dy: int
    turned: bool = False


class MoveFinder:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._maps = parts, parts.maps
        self._gone = {(part.cells, part.colour) for part in parts.gone}
        self._come = {(part.cells, part.colour) for part in parts.come}
        self._figures = (
            parts.figure(parts.gone, parts.covered),
            parts.figure(parts.come, parts.bared),
        )
        self._left = self._reached = 0
        self._found: list[Motion] = []

    def moves(self) -> list[ObjectMove]:
        options = self._options()
        self._take_turned(unless=union(p.cells for parts in options.values() for p in parts))
        self._take_shifted(options)
        self._found = [found for found in self._found if not self._is_fragment(found)]
        self._found = [found for found in map(self._without_floor, self._found) if found.cells]
        self._left = union(found.origin for found in self._found)
        self._reached = union(found.cells for found in self._found)
        self._take_turned()
        mask, kept = self._maps.mask, [f for f in self._found if not self._is_floor_of_turn(f)]
        return [ObjectMove(mask(f.origin), mask(f.cells), *f.shift, f.turned) for f in kept]

    def _take_shifted(self, options: dict[int, set[Part]]) -> None:
        for _ in range(_MOST_ROUNDS):
            scores = {offset: self._score(offset, parts) for offset, parts in options.items()}
            options = {offset: options[offset] for offset in options if scores[offset]}
            if not options:
                break
            offset = max(options, key=scores.__getitem__)
            for body in self._bodies(offset, options.pop(offset)):
                for link, step in self._row(body, offset):
                    self._take(Motion(link, shifted(link, step), self._maps.vector(step)))

    def _take(self, found: Motion) -> None:
        self._left, self._reached = self._left | found.origin, self._reached | found.cells
        self._found.append(found)

    def _options(self) -> dict[int, set[Part]]:
        """For each shift, the parts that it could have moved, at the places where they were."""
        parts, options = self._parts, dict[int, set[Part]]()
        for side, other_frame, sign in ((parts.gone, parts.new, 1), (parts.come, parts.old, -1)):
            for cells, colour, common in side:
                room = other_frame[colour] & (parts.changed | cells)
                if not cells & parts.changed or cells.bit_count() > room.bit_count():
                    continue
                for offset in islice(self._maps.offsets_into(cells, room), _MOST_PLACES):
                    if not cells & ~shifted(cells, offset) & ~parts.changed:
                        origin = cells if sign > 0 else shifted(cells, offset)
                        options.setdefault(sign * offset, set()).add(Part(origin, colour, common))
        largest = sorted(options, key=lambda at: -sum(p.cells.bit_count() for p in options[at]))
        return {offset: options[offset] for offset in largest[:_MOST_SHIFTS]}

    def _is_free(self, cells: int, offset: int) -> bool:
        return not (cells & self._left or shifted(cells, offset) & self._reached)

    def _is_floor(self, part: Part, offset: int) -> bool:
        """Floor seems to move when it is covered in one place and bared in another."""
        parts, size, there = self._parts, part.cells.bit_count(), shifted(part.cells, offset)
        lost, gained = part.cells & ~there, there & ~part.cells
        usual = (lost & parts.usual_old).bit_count() + (gained & parts.usual_new).bit_count()
        whole = (part.cells, part.colour) in self._gone, (there, part.colour) in self._come
        if usual > 1.6 * lost.bit_count() and lost == part.cells and not lost & parts.bared:
            return True
        in_place = part.cells in parts.in_place, there in parts.in_place
        if any(in_place) and 1 < size < 2 * _SPECK:
            return True
        if all(in_place):
            return not (lost & parts.bared and gained & parts.covered)
        if all(whole) and not part.common and size > 2 * _SPECK:
            return False
        was_covered = not lost & ~(parts.covered | self._reached)
        return was_covered and not gained & ~(parts.bared | self._left)

    def _live(self, offset: int, parts: set[Part]) -> list[Part]:
        return [
            p for p in parts if self._is_free(p.cells, offset) and not self._is_floor(p, offset)
        ]

    def _score(self, offset: int, parts: set[Part]) -> float:
        live, restless = self._live(offset, parts), self._parts.restless
        weight = sum(part.cells.bit_count() * restless[part.colour] for part in live)
        return float(weight / (sum(map(abs, self._maps.vector(offset))) + _NEAR) ** 0.5)

    def _bodies(self, offset: int, moved: set[Part]) -> list[int]:
        """The objects that these parts belong to, with the other parts that went along."""
        parts = self._parts
        along = [
            cells
            for cells, colour, _ in parts.gone
            if (shifted(cells, offset) & parts.new[colour]).bit_count() == cells.bit_count()
        ]
        for cells, colour, _ in parts.come:
            origin = shifted(cells, -offset)
            if (origin & parts.old[colour]).bit_count() == cells.bit_count():
                along.append(origin)
        along = [
            cells
            for cells in along
            if self._is_free(cells, offset) and (cells | shifted(cells, offset)) & parts.changed
        ]
        along = [cells for cells in along if self._is_vacated(cells, offset)]
        live = [part.cells for part in self._live(offset, moved)]
        bodies = parts.joined(live, along)
        if sum(map(abs, self._maps.vector(offset))) <= _NEAR:
            too_small = _SPECK
        else:
            # Far apart, there are more places for specks to match by coincidence.
            too_small = _SPECK + 1 if any(c.bit_count() > _SPECK for c in live) else _DETAIL
        if any(body.bit_count() > too_small for body in bodies):
            return bodies
        return [body for body in bodies if self._is_lone_speck(body, offset)]

    def _is_vacated(self, cells: int, offset: int) -> bool:
        """A large part that left some of itself behind has changed its look, and has not moved."""
        there = shifted(cells, offset)
        overlap = self._maps.grown(cells) & there
        return cells.bit_count() <= _DETAIL or bool(overlap) or not cells & ~self._parts.changed

    def _is_lone_speck(self, body: int, offset: int) -> bool:
        parts = self._parts
        own = [part for part in parts.gone if part.cells & body]
        return (
            sum(map(abs, self._maps.vector(offset))) <= _NEAR
            and bool(own)
            and all(
                (shifted(cells, offset), colour) in self._come
                and not parts.old[colour] & parts.changed & ~self._left & ~body
                for cells, colour, _ in own
            )
        )

    def _row(self, body: int, offset: int) -> list[tuple[int, int]]:
        """When a row of like objects is pushed, its first seems to leap over all the others."""
        parts, (dx, dy) = self._parts, self._maps.vector(offset)
        for _, _, (x, y), _ in self._found:
            step = self._maps.offset(x, y)
            count = offset // step if step else 0
            if count > 1 and (x * count, y * count) == (dx, dy):
                links = [shifted(body, step * n) for n in range(count)]
                if all(
                    not shifted(cells & body, step * n) & ~cells
                    for cells in parts.old.values()
                    for n in range(1, count)
                ):
                    return [(link, step) for link in links]
        return [(body, offset)]

    def _without_floor(self, found: Motion) -> Motion:
        """A floor whose pattern repeats at the stride seems to go along, before and behind.

        A cell at either end of a move is dropped if that leaves no changed cell unexplained.
        """
        if found.turned:
            return found
        changed, offset = self._parts.changed, self._maps.offset(*found.shift)
        body = union(f.origin for f in self._found if f.shift == found.shift and not f.turned)
        while True:
            shown = changed | shifted(body, offset)
            behind = body & ~shown & ~shifted(changed & ~body, -offset)
            rest = body & ~behind
            ahead = rest & ~shifted(changed | rest, -offset)
            ahead &= ~(changed & ~shifted(rest, offset))
            if not behind | ahead:
                break
            body = rest & ~ahead
        origin = found.origin & body
        return Motion(origin, shifted(origin, offset), found.shift)

    def _is_fragment(self, found: Motion) -> bool:
        """Whether it is a detail, such as an eye, of something that changed in another way."""
        others = [other[:2] for other in self._found if other.shift != found.shift]
        together = [other[:2] for other in self._found if other.shift == found.shift]
        shares = []
        for side, body in enumerate(found[:2]):
            own = union(other[side] for other in together)
            around = union([*self._figures[side], *(other[side] for other in others)]) & ~own
            ring = self._maps.grown(body) & ~body
            shares.append((ring & (around | self._parts.recoloured)).bit_count() / ring.bit_count())
        detail = found.cells.bit_count() <= _DETAIL
        return min(shares) >= 0.4 or (detail and max(shares) >= 0.4)

    def _is_floor_of_turn(self, found: Motion) -> bool:
        """Where a sprite turns as it moves, a patch of floor can seem to move the other way."""
        return found.cells.bit_count() <= _DETAIL and any(
            other.turned
            and other is not found
            and found.origin & other.cells
            and found.cells & other.origin
            for other in self._found
        )

    def _take_turned(self, unless: int = 0) -> None:
        sides = zip(self._figures, (self._left, self._reached), strict=True)
        old, new = ([cells for cells in figure if not cells & taken] for figure, taken in sides)
        for found in turned(self._parts, old, new, unless):
            self._take(found)
