"""The difference between two grids, in words. Every changed cell belongs to one of the lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldmodel.perception.components import Object, extent, objects
from worldmodel.perception.differences import Differences, Mask, differences
from worldmodel.perception.moves import ObjectMove
from worldmodel.perception.text import HEX, glyph_rows

_MANY = 5
# This many like changes share a line, which gives at most so many of their places.
_ALIKE, _PLACES_TOLD = 3, 8
# A region is written out, before and after, if it has at most this many cells.
_LARGEST_REGION, _LARGEST_GLYPH = 130, 11


def changes(
    before: ArrayLike, after: ArrayLike, earlier: Iterable[ArrayLike] = (), glyphs: str = HEX
) -> list[str]:
    """Moves first, then recolourings, then every other patch of changed cells, largest first.

    `earlier` are the level's frames that led up to `before`. They show what is background.
    """
    old, new = np.asarray(before), np.asarray(after)
    if old.shape != new.shape:
        return ["the grid went from {1}×{0} to {3}×{2}".format(*old.shape, *new.shape)]
    alike = [frame for frame in earlier if np.shape(frame) == old.shape]
    return told(replace(differences(old, new, alike), glyphs=glyphs))


def told(found: Differences) -> list[str]:
    hidden = [("covered", found.covered), ("uncovered", found.uncovered)]
    return [
        *_moves(found),
        *(line for verb, items in hidden for line in _hidden(verb, items, found)),
        *_recolourings(found),
        *_rest(found),
    ]


def tangles(found: Differences) -> Mask:
    """The changed cells that the words only count, and that are worth showing as crops."""
    tangled = np.zeros(found.old.shape, dtype=bool)
    for patch in patches(found.rest):
        if _area(extent(patch)) > _LARGEST_REGION and len(_turns(patch, found)) > 1:
            tangled |= patch
    return tangled


def _moves(found: Differences) -> Iterator[str]:
    ways: dict[str, list[ObjectMove]] = {}
    for move in found.moves:
        across, down = ("right" if move.dx > 0 else "left"), ("down" if move.dy > 0 else "up")
        parts = [f"{name} {abs(n)}" for name, n in ((across, move.dx), (down, move.dy)) if n]
        verb = "turned and moved " if move.turned else "moved "
        ways.setdefault(verb + ", ".join(parts) if parts else "turned", []).append(move)
    for way, moves in ways.items():
        if len(moves) >= _MANY:
            whole = np.logical_or.reduce([move.cells for move in moves])
            yield f"{len(moves)} objects {way}, now within {box(whole)}"
            continue
        for move in moves:
            size, place = _size(move.cells), _corner(move.cells)
            line = f"{size} object (colour {_colours(found.new[move.cells], found)}) {way}"
            if way == "turned":
                yield f"{line} at {place}{_before_and_after(extent(move.cells), found)}"
            else:
                yield f"{line} to {place}"


def _hidden(verb: str, items: list[Object], found: Differences) -> Iterator[str]:
    grid, mask = found.old if verb == "covered" else found.new, np.zeros(found.old.shape, bool)
    for item in items:
        item.paint(mask, True)
    if len(things := list(patches(mask))) >= _MANY:
        yield f"that {verb} {len(things)} objects within {box(mask)}"
    else:
        yield from (
            f"that {verb} {box(thing)} (colour {_colours(grid[thing], found)})" for thing in things
        )


def _recolourings(found: Differences) -> Iterator[str]:
    groups: dict[Any, list[tuple[Object, Object]]] = {}
    counts = Counter((was.colour, now.colour) for was, now in found.recoloured)
    alike = {turn: np.zeros(found.old.shape, bool) for turn, n in counts.items() if n >= _ALIKE}
    for was, now in found.recoloured:
        if (was.colour, now.colour) in alike:
            was.paint(alike[was.colour, now.colour], True)
        else:
            groups.setdefault(was.shape, []).append((was, now))
    for (old, new), mask in alike.items():
        places = _places(list(patches(mask)))
        yield f"{counts[old, new]} objects recoloured {_turn(old, new, found)}: {places}"
    for group in groups.values():
        size = f"{group[0][0].width}×{group[0][0].height}"
        each = [(f"({was.x},{was.y})", _turn(was.colour, now.colour, found)) for was, now in group]
        if len(group) < _MANY:
            yield from (f"{size} object at {place} recoloured {turn}" for place, turn in each)
        else:
            yield f"{len(group)} objects of {size} recoloured: {' '.join(map(' '.join, each))}"


def _rest(found: Differences) -> Iterator[str]:
    alike: dict[tuple[str, str], list[Mask]] = {}
    glyphs = [
        item
        for item in found.touched
        if max(item.width, item.height) <= _LARGEST_GLYPH and item.size < item.width * item.height
    ]
    untold = found.rest.copy()
    for patch in patches(found.rest):
        if not (patch & untold).any():
            continue
        region, text = _region(patch, glyphs), ""
        if len(_turns(patch, found)) > 1 or (region != patch).any():
            text = _before_and_after(extent(region), found)
        if text:
            untold &= ~region
        else:
            turns = _turns(region := patch, found).most_common()
            text = ": " + ", ".join(f"{_turn(was, now, found)} ×{n}" for (was, now), n in turns[:4])
            text += ", …" * (len(turns) > 4)
        alike.setdefault((_size(region), text), []).append(region)
    for (_, text), regions in alike.items():
        if len(regions) < _ALIKE:
            yield from (box(region) + text for region in regions)
        else:
            yield f"{len(regions)} patches of {_places(regions)}: each{text[1:]}"


def _places(regions: list[Mask]) -> str:
    """Each size once, with its places. Of many regions, only the box around them all."""
    if len(regions) > _PLACES_TOLD:
        sizes = [_size(region) for region in regions]
        size = sizes[0] if len(set(sizes)) == 1 else f"up to {sizes[0]}"
        return f"{size} within {box(np.logical_or.reduce(regions))}"
    by_size: dict[str, list[str]] = {}
    for region in regions:
        by_size.setdefault(_size(region), []).append(_corner(region))
    return ", ".join(f"{size} at {' '.join(places)}" for size, places in by_size.items())


def _region(patch: Mask, glyphs: list[Object]) -> Mask:
    """The box around a patch and the small shapes, such as a digit, that it is a part of."""
    rows, columns = extent(patch)
    whole, region = patch.copy(), np.zeros(patch.shape, dtype=bool)
    for item in glyphs:
        near = -item.width < item.x - columns.start and item.x < columns.stop
        if near and item.y < rows.stop and any(patch[y, x] for x, y in item.cells):
            item.paint(whole, True)
    region[extent(whole)] = True
    return region


def _before_and_after(region: tuple[slice, slice], found: Differences) -> str:
    if _area(region) > _LARGEST_REGION:
        return ""
    was, now = ("/".join(glyph_rows(grid[region], found.glyphs)) for grid in (found.old, found.new))
    return f": was {was}, now {now}"


def _turns(patch: Mask, found: Differences) -> Counter[Any]:
    return Counter(zip(found.old[patch].tolist(), found.new[patch].tolist(), strict=True))


def patches(mask: Mask) -> Iterator[Mask]:
    """Cells that touch, or nearly, form one patch. The largest comes first."""
    grown = mask.copy()
    grown[1:] |= mask[:-1]
    grown[:, 1:] |= grown[:, :-1].copy()
    for area in sorted(objects(grown, ignore=False), key=lambda area: -area.size):
        patch = np.zeros(mask.shape, dtype=bool)
        area.paint(patch, True)
        yield patch & mask


def box(mask: Mask) -> str:
    return f"{_size(mask)} at {_corner(mask)}"


def _size(mask: Mask) -> str:
    rows, columns = extent(mask)
    return f"{columns.stop - columns.start}×{rows.stop - rows.start}"


def _corner(mask: Mask) -> str:
    rows, columns = extent(mask)
    return f"({columns.start},{rows.start})"


def _area(region: tuple[slice, slice]) -> int:
    return int((region[0].stop - region[0].start) * (region[1].stop - region[1].start))


def _turn(was: int, now: int, found: Differences) -> str:
    return f"{found.named(was)}→{found.named(now)}"


def _colours(cells: NDArray[Any], found: Differences) -> str:
    return "+".join(map(found.named, np.unique(cells).tolist()))
