"""The difference between two grids, told by object."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldmodel.perception.components import Object, objects

_MOST_TWINS = 40
_MANY = 5
# A change with more pieces than this is a new picture, in which no object can be followed.
_MOST_PIECES = 1200


def changes(before: ArrayLike, after: ArrayLike) -> list[str]:
    """Moves first, then every other patch of changed cells, largest first."""
    old, new = np.asarray(before), np.asarray(after)
    lines, unexplained = _explain(old, new)
    alike: dict[tuple[str, str], list[NDArray[np.bool_]]] = {}
    for patch in patches(unexplained):
        size = box(patch).partition(" at ")[0]
        alike.setdefault((size, _tell_turns(patch, old, new)), []).append(patch)
    for (size, turns), found in alike.items():
        if len(found) < _MANY:
            lines += [f"{box(patch)}: {turns}" for patch in found]
        else:
            whole = box(np.logical_or.reduce(found))
            lines.append(f"{len(found)} patches of {size} within {whole}: each {turns}")
    return lines


def tangles(before: ArrayLike, after: ArrayLike) -> NDArray[np.bool_]:
    """The changed cells that words do not describe: neither a move nor a plain recolouring."""
    old, new = np.asarray(before), np.asarray(after)
    tangled = np.zeros(old.shape, dtype=bool)
    for patch in patches(_explain(old, new)[1]):
        if len(_turns(patch, old, new)) > 2:
            tangled |= patch
    return tangled


def _explain(old: NDArray[Any], new: NDArray[Any]) -> tuple[list[str], NDArray[np.bool_]]:
    lines, unexplained = list[str](), old != new
    pieces = unexplained[:, 1:] & ((new[:, 1:] != new[:, :-1]) | (old[:, 1:] != old[:, :-1]))
    if not unexplained.any() or np.count_nonzero(pieces) > _MOST_PIECES:
        return lines, unexplained
    before, after = objects(old), objects(new)
    for group in _recoloured(before, after):
        first = group[0][0]
        told = " ".join(f"({a.x},{a.y}) {a.colour}→{b.colour}" for a, b in group[:_MOST_TWINS])
        more = " …" * (len(group) > _MOST_TWINS)
        lines.append(
            f"{len(group)} objects of {first.width}×{first.height} recoloured: {told}{more}"
        )
        explained = {item for pair in group for item in pair}
        before, after = (
            [item for item in side if item not in explained] for side in (before, after)
        )
        for item, _ in group:
            item.paint(unexplained, False)
    for (dx, dy), parts in _moves(before, after).items():
        landed = np.zeros(old.shape, dtype=bool)
        for part in parts:
            part.paint(landed, True)
        unexplained &= ~(landed | np.roll(landed, (-dy, -dx), axis=(0, 1)))
        lines += _tell_moves(landed, new, dx, dy)
    return lines, unexplained


def _recoloured(before: list[Object], after: list[Object]) -> list[list[tuple[Object, Object]]]:
    """Many like objects that traded colours. Told as moves, they would be paired by guesswork."""
    places = {(item.x, item.y, item.shape): item for item in before}
    groups: dict[Any, list[tuple[Object, Object]]] = {}
    for item in after:
        was = places.get((item.x, item.y, item.shape), item)
        if was.colour != item.colour and item.size > 1:
            groups.setdefault(item.shape, []).append((was, item))
    return [
        group
        for group in groups.values()
        if len(group) >= _MANY and len({item.colour for _, item in group}) > 2
    ]


def _moves(before: list[Object], after: list[Object]) -> dict[tuple[int, int], list[Object]]:
    """The objects that arrived, by how far they came. The commonest shift is matched first."""
    gone: dict[tuple[int, Any], list[Object]] = {}
    kept = set(before) & set(after)
    for item in before:
        if item not in kept:
            gone.setdefault((item.colour, item.shape), []).append(item)
    pairs = [
        ((item.x - twin.x, item.y - twin.y), twin, item)
        for item in after
        if item not in kept
        for twin in gone.get((item.colour, item.shape), [])[:_MOST_TWINS]
    ]
    support = Counter[tuple[int, int]]()
    for shift, _, item in pairs:
        support[shift] += item.size
    pairs.sort(key=lambda pair: (-support[pair[0]], abs(pair[0][0]) + abs(pair[0][1])))
    solid_shifts = {shift for shift, _, item in pairs if item.size > 2}
    moves: dict[tuple[int, int], list[Object]] = {}
    matched: set[Object] = set()
    for shift, twin, item in pairs:
        # Specks match by coincidence, unless one is alone and near, or goes with a larger object.
        alone = len(gone[item.colour, item.shape]) == 1 and abs(shift[0]) + abs(shift[1]) <= 8
        plausible = shift in solid_shifts or alone
        if plausible and twin not in matched and item not in matched:
            matched |= {twin, item}
            moves.setdefault(shift, []).append(item)
    return moves


def _tell_moves(landed: NDArray[np.bool_], grid: NDArray[Any], dx: int, dy: int) -> list[str]:
    ways = [("right" if dx > 0 else "left", abs(dx)), ("down" if dy > 0 else "up", abs(dy))]
    way = ", ".join(f"{name} {distance}" for name, distance in ways if distance)
    bodies = list(patches(landed))
    if len(bodies) >= _MANY:
        return [f"{len(bodies)} objects moved {way}, now within {box(landed)}"]
    lines = []
    for body in bodies:
        size, _, place = box(body).partition(" at ")
        colours = _listed(np.unique(grid[body]).tolist())
        lines.append(f"{size} object (colour {colours}) moved {way} to {place}")
    return lines


def _tell_turns(patch: NDArray[np.bool_], old: NDArray[Any], new: NDArray[Any]) -> str:
    turns = _turns(patch, old, new).most_common()
    told = ", ".join(f"{was}→{now} ×{count}" for (was, now), count in turns[:4])
    return told + (", …" if len(turns) > 4 else "")


def _turns(patch: NDArray[np.bool_], old: NDArray[Any], new: NDArray[Any]) -> Counter[Any]:
    return Counter(zip(old[patch].tolist(), new[patch].tolist(), strict=True))


def patches(mask: NDArray[np.bool_]) -> Iterator[NDArray[np.bool_]]:
    """Cells that touch, or nearly, form one patch."""
    grown = mask.copy()
    grown[1:] |= mask[:-1]
    grown[:, 1:] |= grown[:, :-1].copy()
    for area in sorted(objects(grown, ignore=False), key=lambda area: -area.size):
        patch = np.zeros(mask.shape, dtype=bool)
        area.paint(patch, True)
        yield patch & mask


def box(mask: NDArray[np.bool_]) -> str:
    ys, xs = np.nonzero(mask)
    return f"{xs.max() - xs.min() + 1}×{ys.max() - ys.min() + 1} at ({xs.min()},{ys.min()})"


def _listed(values: Iterable[int]) -> str:
    return "+".join(map(str, values))
