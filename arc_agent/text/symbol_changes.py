"""The difference between two grids of symbols, in words and in the world's own glyphs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arc_agent.history_index import look_alike
from events.frames import Grid
from worldmodel.perception import Object, objects

Mask = NDArray[np.bool_]
# A grid this small takes no more room than a few phrases.
TINY = 100
_MOST_PHRASES, _PLACES_TOLD = 8, 6
# A symbol that fills more of the grid than this is ground, and does not move.
_GROUND = 1 / 8


class _Move(NamedTuple):
    symbol: int
    things: list[Object]
    dx: int
    dy: int


def symbol_changes(before: Grid, after: Grid, glyphs: str) -> list[str] | None:
    """None where the view changed as a whole, so that it is better shown than told."""
    if before.shape != after.shape or (after.size <= TINY and not look_alike(before, after)):
        return None
    changed = before != after
    was, now = (set(np.unique(grid[changed]).tolist()) for grid in (before, after))
    if len(was | now) > 2 * _MOST_PHRASES:
        return None
    moves, rest = [], changed.copy()
    for count, symbol in sorted((np.count_nonzero(after == k), k) for k in was & now):
        own = (before == symbol) | (after == symbol)
        may_move = count <= max(2, _GROUND * after.size) and (rest & own).any()
        if may_move and (move := _move(symbol, before == symbol, after == symbol)):
            moves.append(move)
            rest &= ~own
    if not look_alike(before, np.where(rest, after, before)):
        return None
    lines = [*_moves_told(moves, before, after, glyphs), *_turns(before, after, rest, glyphs)]
    return lines if len(lines) <= _MOST_PHRASES else None


def _move(symbol: int, was: Mask, now: Mask) -> _Move | None:
    """Whole things are followed first. One that leaves or joins its like shows by its change."""
    for sides in ((was, now), (was & ~now, now & ~was)):
        old, new = (objects(side, ignore=False) for side in sides)
        kept = set(old) & set(new)
        gone, come = ([thing for thing in side if thing not in kept] for side in (old, new))
        if [thing.shape for thing in gone] == [thing.shape for thing in come]:
            shifts = {(b.x - a.x, b.y - a.y) for a, b in zip(gone, come, strict=True)}
            if len(shifts) == 1:
                return _Move(symbol, come, *shifts.pop())
    return None


def _moves_told(moves: list[_Move], before: Grid, after: Grid, glyphs: str) -> list[str]:
    """What a move uncovers and covers is named, unless that is one and the same floor."""
    movers = {move.symbol for move in moves}
    floors = [
        {
            word: set(seen[thing == move.symbol].tolist()) - movers
            for word, thing, seen in (("off", before, after), ("onto", after, before))
        }
        for move in moves
    ]
    plain = len({k for floor in floors for symbols in floor.values() for k in symbols}) == 1
    lines = []
    for (symbol, things, dx, dy), floor in zip(moves, floors, strict=True):
        ways = ("right" if dx > 0 else "left", dx), ("down" if dy > 0 else "up", dy)
        way = ", ".join(f"{name} {abs(n)}" for name, n in ways if n)
        words = [f"{quoted(glyphs, symbol)} moved {way} to {_places(things)}"]
        words += [f"{word} {quoted(glyphs, *ks)}" for word, ks in floor.items() if ks and not plain]
        lines.append(" ".join(words))
    return lines


def _turns(before: Grid, after: Grid, rest: Mask, glyphs: str) -> list[str]:
    pairs = dict.fromkeys(zip(before[rest].tolist(), after[rest].tolist(), strict=True))
    return [
        f"{quoted(glyphs, was)}→{quoted(glyphs, now)} at "
        + _places(objects(rest & (before == was) & (after == now), ignore=False))
        for was, now in list(pairs)[: _MOST_PHRASES + 1]
    ]


def _places(things: list[Object]) -> str:
    told = (
        f"({thing.x},{thing.y})" + f" {thing.width}×{thing.height}" * (thing.size > 1)
        for thing in things[:_PLACES_TOLD]
    )
    more = f" and {len(things) - _PLACES_TOLD} more" if len(things) > _PLACES_TOLD else ""
    return ", ".join(told) + more


def quoted(glyphs: str, *symbols: int) -> str:
    """A glyph may be a space or punctuation, so in a sentence it stands in quotes."""
    return " ".join(f"'{glyphs[symbol]}'" for symbol in sorted(symbols))
