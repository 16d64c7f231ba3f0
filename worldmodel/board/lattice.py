"""Chooses the lattice on which a frame takes the fewest bits to describe.

A description is a map of tiles and a picture of each kind of tile. Both are paid for by their
corners, which are the cells that their left and upper neighbours do not predict.
"""

from functools import lru_cache
from math import isqrt
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from worldmodel.board.tiles import cut
from worldmodel.contract import Grid
from worldmodel.perception import Lattice

PIXELS = Lattice(1)
_SIZES = range(2, 13)
_MULTIPLIERS = np.random.default_rng(0).integers(1, 2**63, (2, max(_SIZES)), dtype=np.uint64)
# Discounts on the bits: for the size of the level before, and for edges that lie between tiles.
_SAME_AS_BEFORE, _ALIGNMENT = 0.85, 0.55
# Any picture drawn at twice its size fits tiles of 2, which are seldom the game's own.
_SMALLEST_SURCHARGE = 1.3
# A lattice that cuts through things makes many kinds of tile, each of which a player must learn.
_FEW_KINDS, _SURCHARGE_A_KIND = 16, 0.04
# Tiles are no help where more than this share of them are of different kinds.
_MOST_DIFFERENT = 0.45


def best_lattice(grid: Grid, earlier: Lattice | None = None, size: int | None = None) -> Lattice:
    """`PIXELS` if the frame is on no grid. Levels tend to keep the size of an `earlier` one."""
    # The search needs a square that holds the largest tiles.
    side = max(*grid.shape, 2 * max(_SIZES))
    square = np.pad(grid, [(0, side - length) for length in grid.shape], mode="edge")
    return _best_lattice(square.astype(np.int8).tobytes(), earlier.size if earlier else 0, size)


# Every revision of a world model reads each level's first frame again.
@lru_cache(maxsize=256)
def _best_lattice(cells: bytes, kept: int, size: int | None) -> Lattice:
    grid = np.frombuffer(cells, np.int8).reshape(isqrt(len(cells)), -1)
    # The outermost cells often hold a bar, which is on no lattice.
    inner = grid[1:-1, 1:-1]
    if size:
        return _best_of_size(inner, size)[1]
    corners = int(_corners(inner).sum())
    options = [(float(_map_bits(corners, inner.size, len(np.unique(inner)))), PIXELS)]
    options += [_best_of_size(inner, size) for size in _SIZES]
    (as_sprites, _), *tiled = (
        (bits * (_SAME_AS_BEFORE if lattice.size == kept else 1), lattice)
        for bits, lattice in options
    )
    bits, lattice = min(tiled)
    # A size that served on the level before is not doubted for the new kinds that a level brings.
    surcharge = 1 if lattice.size == kept else _surcharge(grid, lattice)
    return lattice if bits * surcharge < as_sprites else PIXELS


def _surcharge(grid: Grid, lattice: Lattice) -> float:
    tiles = [tile.tobytes() for row in cut(grid, lattice) for tile in row]
    if (kinds := len(set(tiles))) > _MOST_DIFFERENT * len(tiles):
        return np.inf
    return 1 + _SURCHARGE_A_KIND * max(kinds - _FEW_KINDS, 0)


def _best_of_size(inner: Grid, size: int) -> tuple[float, Lattice]:
    count = len(inner) // size + 2
    cells = np.pad(inner, (size, (count + 1) * size - len(inner)), mode="edge").astype(np.uint64)
    multipliers = np.resize(_MULTIPLIERS, (2, max(size, max(_SIZES))))[:, :size]
    names = _window_sums(cells, *multipliers)
    inside, ones = np.r_[0, np.ones(size - 1, int)], np.ones(size, int)
    top, left = cells != np.roll(cells, 1, axis=1), cells != np.roll(cells, 1, axis=0)
    corners = (
        _window_sums(np.pad(_corners(cells), (1, 0)), inside, inside)
        + _window_sums(top, ones - inside, inside)
        + _window_sums(left, inside, ones - inside)
    )
    maps, corners = (_by_offset(array, size, count) for array in (names, corners))
    flat = maps.reshape(size * size, -1)
    order = flat.argsort(axis=1)
    ranked = np.take_along_axis(flat, order, axis=1)
    first = np.c_[np.ones(len(flat), bool), ranked[:, 1:] != ranked[:, :-1]]
    drawn = (np.take_along_axis(corners.reshape(flat.shape), order, axis=1) * first).sum(axis=1)
    kinds = first.sum(axis=1)
    bits = _map_bits(_corners(maps).sum(axis=(1, 2)), count * count, kinds)
    bits += drawn * (3 + np.log2(size * size))
    bits *= (
        1 - _ALIGNMENT * np.add.outer(_alignment(inner.T, size), _alignment(inner, size)).ravel()
    )
    bits *= _SMALLEST_SURCHARGE if size == 2 else 1
    y, x = divmod(int(bits.argmin()), size)
    return float(bits.min()), Lattice(size, (x + 1) % size, (y + 1) % size)


def _alignment(inner: Grid, size: int) -> NDArray[np.float64]:
    """By offset, the share of upright edges that lie between tiles, beyond what chance gives."""
    edges = inner[:, 1:] != inner[:, :-1]
    weights = (edges[2:] & edges[1:-1] & edges[:-2]).sum(axis=0) ** 0.5
    on_line = np.bincount(np.arange(1, len(weights) + 1) % size, weights, size)
    excess: NDArray[np.float64] = on_line / max(weights.sum(), 1) - 1 / size
    return excess


def _map_bits(corners: Any, cells: int, kinds: Any) -> Any:
    return corners * (np.log2(cells / np.maximum(corners, 1)) + np.log2(kinds) + 1)


def _corners(cells: NDArray[Any]) -> NDArray[np.bool_]:
    here, left = cells[..., 1:, 1:], cells[..., 1:, :-1]
    up, diagonal = cells[..., :-1, 1:], cells[..., :-1, :-1]
    corners: NDArray[np.bool_] = here != np.where(up == diagonal, left, up)
    return corners


def _window_sums(cells: NDArray[Any], down: NDArray[Any], across: NDArray[Any]) -> NDArray[Any]:
    rows = sliding_window_view(cells, len(across), axis=1) @ across
    sums: NDArray[Any] = sliding_window_view(rows, len(down), axis=0) @ down
    return sums


def _by_offset(windows: NDArray[Any], size: int, count: int) -> NDArray[Any]:
    """Indexed [offset, row, column]."""
    cut = windows[: count * size, : count * size].reshape(count, size, count, size)
    return cut.transpose(1, 3, 0, 2).reshape(size * size, count, count)
