"""The frame codec. Each blob stands alone, so any step decodes without its predecessors."""

import struct
from typing import Any

import numpy as np
import zstandard
from numpy.typing import ArrayLike, NDArray

from events.worlds import LONGEST_SIDE

SIDE = 64
Grid = NDArray[np.signedinteger[Any]]

# ARC's frames are stored as bare bytes. Any others follow a mark, their height and their width.
_SHAPED, _HEADER = b"G", struct.Struct("<cHH")
_GREATEST_BYTE = 127


def encode_frames(frames: ArrayLike) -> bytes:
    """Compress one grid, or the frames of one action. The value -1 stands for no claim."""
    array = np.asarray(frames)
    if array.ndim not in (2, 3) or not all(0 < side <= LONGEST_SIDE for side in array.shape[-2:]):
        most = f"{LONGEST_SIDE}×{LONGEST_SIDE}"
        raise ValueError(f"frames must be grids of up to {most}, not of shape {array.shape}")
    if array.shape[-2:] == (SIDE, SIDE) and array.max(initial=0) <= _GREATEST_BYTE:
        return zstandard.compress(array.astype(np.int8, copy=False).tobytes(), 7)
    cells = zstandard.compress(array.astype("<i2").tobytes(), 7)
    return _HEADER.pack(_SHAPED, *array.shape[-2:]) + cells


def decode_frames(blob: bytes) -> Grid:
    """A read-only array, indexed [frame, y, x]."""
    if not blob.startswith(_SHAPED):
        return np.frombuffer(zstandard.decompress(blob), dtype=np.int8).reshape(-1, SIDE, SIDE)
    _, height, width = _HEADER.unpack_from(blob)
    cells = zstandard.decompress(blob[_HEADER.size :])
    return np.frombuffer(cells, dtype="<i2").reshape(-1, height, width)
