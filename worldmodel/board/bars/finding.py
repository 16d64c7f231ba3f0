"""Recognises a bar, or a row of pips, at the moment that it first changes."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from worldmodel.board.bars.bar import Bar, Follows
from worldmodel.contract import Grid
from worldmodel.perception import objects

Mask = NDArray[np.bool_]
# Displays keep to the edge of the frame. Further in, only a long thin line is taken for one.
_EDGE, _VERY_EDGE = 6, 3
_SHORTEST, _THICKEST = 12, 4
_SHORTEST_INSIDE, _THICKEST_INSIDE = 40, 2
_LARGEST_PIP = 12


def solid_bars(first: Grid, before: Grid, after: Grid, changed: Mask, wary: bool) -> Iterator[Bar]:
    """Lines of one colour in the level's `first` frame that have just lost cells at one end.

    A game seldom has two bars, so a `wary` search takes only thin lines at the very edge.
    """
    for ys, xs in _lying(first, before, after, changed, wary):
        yield Bar(ys, xs, first[ys, xs])
    for xs, ys in _lying(first.T, before.T, after.T, changed.T, wary):
        yield Bar(ys, xs, first[ys, xs])


def _lying(
    first: Grid, before: Grid, after: Grid, changed: Mask, wary: bool
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    rows = np.flatnonzero(changed.any(axis=1)).tolist()
    rows = [y for y in rows if not (wary and _VERY_EDGE <= y < len(first) - _VERY_EDGE)]
    lines = {y: _line(first[y], before[y], after[y], changed[y]) for y in rows}
    for (line, _), group in groupby(enumerate(rows), lambda row: (lines[row[1]], row[1] - row[0])):
        ys = [y for _, y in group]
        if line and _is_display(first, changed, ys, line, wary):
            columns, across = np.meshgrid(line, ys, indexing="ij")
            yield across, columns


def _line(first: Grid, before: Grid, after: Grid, changed: Mask) -> range | None:
    """The columns of a run that is being spent in this row, from its spent end."""
    row, now = first.tolist(), after.tolist()
    ticked = np.flatnonzero(changed & (before == first)).tolist()
    for x in {*ticked[:1], *ticked[-1:]}:
        left = right = x
        while left > 0 and row[left - 1] == row[x]:
            left -= 1
        while right < len(row) - 1 and row[right + 1] == row[x]:
            right += 1
        spent = [column for column in range(left, right + 1) if now[column] != row[x]]
        if right - left + 1 < max(_SHORTEST, 3 * len(spent)) or len({now[c] for c in spent}) > 1:
            continue
        if spent[-1] == left + len(spent) - 1:
            return range(left, right + 1)
        if spent[0] == right - len(spent) + 1:
            return range(right, left - 1, -1)
    return None


def _is_display(first: Grid, changed: Mask, ys: list[int], line: range, wary: bool) -> bool:
    beside = [y for y in (ys[0] - 1, ys[-1] + 1) if 0 <= y < len(first)]
    if any(changed[y, line[0]] for y in beside):
        return False
    thin = all(np.mean(first[y, line] == first[ys[0], line[0]]) < 0.5 for y in beside)
    if ys[-1] < _EDGE or ys[0] >= len(first) - _EDGE:
        return len(ys) <= (_THICKEST if thin else 0 if wary else _THICKEST_INSIDE)
    return thin and len(ys) <= _THICKEST_INSIDE and len(line) >= _SHORTEST_INSIDE


def pip_rows(before: Grid, after: Grid, changed: Mask, follows: Follows) -> Iterator[Bar]:
    """Evenly spaced like objects along an edge, of which only the one at an end has changed."""
    for turned in (False, True):
        old, moved = (before.T, changed.T) if turned else (before, changed)
        for top in (0, max(len(old) - _EDGE, 0)):
            strip = np.s_[top : top + _EDGE]
            for cells in _pips(old[strip], moved[strip], inner=0 if top else _EDGE - 1):
                ys, xs = cells[..., 1] + top, cells[..., 0]
                ys, xs = (xs, ys) if turned else (ys, xs)
                if len(np.unique(after[ys[0], xs[0]])) == 1:
                    yield Bar(ys, xs, before[ys, xs], follows)


def _pips(strip: Grid, changed: Mask, inner: int) -> Iterator[NDArray[np.intp]]:
    if not changed.any() or changed.mean() > 0.5:
        return
    rows: dict[object, list[list[tuple[int, int]]]] = {}
    for item in objects(strip):
        if item.size <= _LARGEST_PIP and not item.y <= inner < item.y + item.height:
            rows.setdefault((item.colour, item.shape, item.y), []).append(item.cells)
    for row in rows.values():
        gaps = {b[0][0] - a[0][0] for a, b in pairwise(row)}
        if len(gaps) != 1:
            continue
        for cells in (np.array(row), np.array(row[::-1])):
            touched = changed[cells[..., 1], cells[..., 0]]
            x, y = cells[0].min(axis=0)
            right, bottom = cells[0].max(axis=0)
            around = changed[max(y - 1, 0) : bottom + 2, max(x - 1, 0) : right + 2]
            close = gaps <= set(range(right - x + 2, right - x + 5))
            if close and touched[0].all() and touched.sum() == around.sum() == len(cells[0]):
                yield cells
