"""Finds the objects that are a rotation or a mirror image of what they were."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldmodel.perception.components import extent, turns
from worldmodel.perception.parts import Motion, Parts

_MOST_TURNED = 12
_SMALLEST, _SMALL_SPRITE = 5, 32


def turned(parts: Parts, old: list[int], new: list[int], unless: int) -> Iterator[Motion]:
    """`old` and `new` are the parts that may have turned. An object inside `unless` has not."""
    before, after = _pictures(parts, old, parts.frames[0]), _pictures(parts, new, parts.frames[1])
    for origin, corner, picture in before:
        views = {(view.shape, view.tobytes()) for view in turns(picture)}
        same = [now for now in after if np.array_equal(now[2], picture)]
        fits = [now for now in after if (now[2].shape, now[2].tobytes()) in views]
        if fits and not same and origin & ~unless:
            now = min(fits, key=lambda now: abs(now[1] - corner).sum())
            after = [other for other in after if other is not now]
            cells, shift = now[0], tuple((now[1] - corner).tolist())
            if not (any(shift) and origin & cells and _is_part_of_turn(parts, origin, cells)):
                yield Motion(origin, cells, shift, turned=True)
            # A large one is floor, which looks mirrored when a sprite crosses it.
            elif origin.bit_count() <= _SMALL_SPRITE:
                yield Motion(origin | cells, origin | cells, (0, 0), turned=True)


def _is_part_of_turn(parts: Parts, origin: int, cells: int) -> bool:
    """Whether the box around both places, with another part inside it, turned as a whole."""
    (old, new), area = parts.frames, parts.maps.mask(origin | cells)
    area[box := extent(area)] = True
    rest = parts.maps.of_mask(area) & ~origin
    has_other_part = any(not part.cells & ~rest for part in parts.gone)
    return has_other_part and any(np.array_equal(view, new[box]) for view in turns(old[box]))


def _pictures(parts: Parts, figure: list[int], frame: NDArray[Any]) -> list[Any]:
    bodies = [body for body in parts.joined(figure, []) if body.bit_count() >= _SMALLEST]
    pictures = []
    for body in bodies[:_MOST_TURNED]:
        box = extent(mask := parts.maps.mask(body))
        corner = np.array([box[1].start, box[0].start])
        pictures.append((body, corner, np.where(mask, frame, -1)[box]))
    return pictures
