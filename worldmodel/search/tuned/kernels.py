"""The loops that numba compiles. Importing this compiles them, so it waits until it is needed."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.types import float32, int32, int64, uint8, uint16

from worldmodel.search.tuned.reads import EDIT, END, MASK_WORDS, READ
from worldmodel.search.tuned.space import MISSING, MOVED, WORD, Array, Rows

# Where numba keeps what a process that is not confined has compiled.
_MACHINE_CODE = Path(__file__).with_name("__pycache__")
_ROWS, _TABLE, _LIST, _BYTES = uint16[:, ::1], int64[:, ::1], int64[::1], uint8[::1]
_ODD, _AHEAD = -7046029254386353131, 32
# numba tests a signed index for being negative, which costs as much as the rest of a look-up.
uint: Any = np.uint64
signed: Any = np.int64


def compiled[Function: Callable[..., Any]](*kinds: Any) -> Callable[[Function], Function]:
    """Compile a function for arguments of these kinds, or load it from an earlier time."""

    def decorate(function: Function) -> Function:
        dispatcher: Any = numba.njit(function, error_model="numpy")
        with suppress(RuntimeError, OSError):
            dispatcher.enable_caching()
            # numba reads only where it can write, so a sandbox copies what the host has compiled.
            for file in _MACHINE_CODE.glob(f"kernels.{function.__name__}-*.nb[ic]"):
                if not (copy := Path(dispatcher.stats.cache_path, file.name)).exists():
                    shutil.copyfile(file, copy)
        dispatcher.compile(kinds)
        dispatcher.disable_compile()
        return dispatcher  # type: ignore[no-any-return]

    return decorate


@compiled(int64, int64)
def _mix(key: int, value: int) -> int:
    key = (key + value + 1) * _ODD
    return key ^ (key >> 29 & 0x7FFFFFFFF)


@compiled(_TABLE, _TABLE, _TABLE, int64, _ROWS, _LIST, int64, int64, _ROWS, _BYTES, _TABLE)
def walk(
    tree: Array,
    forks: Array,
    masks: Array,
    pieces: int,
    rows: Rows,
    edges: Array,
    first: int,
    questions: int,
    out: Rows,
    outcomes: Array,
    gaps: Array,
) -> None:
    """Look up some edges in a table. For one that is MISSING, `gaps` says where the tree ended.

    A node is an instruction and the answer that leads to the next node. Any other answer leads
    through `forks`, a hash table.
    """
    last, count = len(forks) - 1, rows.shape[1]
    # Most probes touch no piece but the one that was read first, so the others are tested as one.
    others, others_row, others_first = np.zeros(MASK_WORDS, np.int64), -1, -1
    for number in range(len(edges)):
        edge = uint(edges[number])
        row = edge // uint(questions)
        for word in range(uint(count if len(out) else 0)):
            out[edge, word] = rows[row, word]
        node, answer, depth, check, read = (
            uint(0),
            first + edges[number] - signed(row) * questions,
            0,
            0,
            -1,
        )
        while True:
            if answer == tree[node, 1]:
                node += uint(1)
            else:
                key = _mix(signed(node) * _ODD, answer) | 1
                slot = uint(key >> 1 & last)
                while forks[slot, 0] != key and forks[slot, 0]:
                    slot = slot + uint(1) & uint(last)
                if not forks[slot, 0]:
                    outcomes[edge] = MISSING
                    gaps[edge, 0], gaps[edge, 1], gaps[edge, 2] = key, depth, check
                    break
                node = uint(forks[slot, 1])
            while tree[node, 0] & 3 == EDIT:
                out[edge, uint(tree[node, 0] >> 18)] += tree[node, 0] >> 2 & WORD
                node += uint(1)
            code = tree[node, 0]
            value, answer = code >> 2 & WORD, 0
            if code & 3 == END:
                outcomes[edge] = value
                break
            if code & 3 == READ:
                answer = rows[row, uint(code >> 18)] & value
                read = code >> 18 if read < 0 and code >> 18 < pieces else read
            else:
                if others_row != signed(row) or others_first != read:
                    others_row, others_first = signed(row), read
                    for word in range(MASK_WORDS):
                        others[word] = 0
                    for piece in range(pieces):
                        shape = uint(rows[row, uint(piece)] * (piece != read))
                        for word in range(MASK_WORDS):
                            others[word] |= masks[shape, word]
                common = 0
                for word in range(MASK_WORDS):
                    common |= masks[uint(value), word] & others[word]
                for piece in range(pieces if common else 0):
                    shape, common = uint(rows[row, uint(piece)] * (piece != read)), 0
                    for word in range(MASK_WORDS):
                        common |= masks[uint(value), word] & masks[shape, word]
                    if common:
                        answer = _mix(answer, piece << 16 | signed(shape))
            depth, check = depth + 1, check + (code & 0xFFFFFFF) ** 2
            if tree[node, 1] == -1:
                # The node is new, and this is the state whose reads it records.
                tree[node, 1] = answer


@compiled(_TABLE, _TABLE)
def add_forks(forks: Array, added: Array) -> None:
    last = len(forks) - 1
    for number in range(len(added)):
        slot = added[number, 0] >> 1 & last
        while forks[slot, 0]:
            slot = slot + 1 & last
        forks[slot, 0], forks[slot, 1] = added[number, 0], added[number, 1]


@compiled(_ROWS, _BYTES, _LIST)
def digest(rows: Rows, outcomes: Array, digests: Array) -> None:
    """An edge that leads to no other state gets 0."""
    for number in range(len(rows)):
        key = signed(0)
        for word in range(rows.shape[1]):
            key = (key ^ key >> 32 & WORD) * _ODD + rows[number, word]
        digests[number] = (_mix(key, key >> 32) | 1) * (outcomes[number] == MOVED)


@compiled(_LIST, _LIST, _LIST)
def remember(seen: Array, digests: Array, new: Array) -> int:
    """Add digests to a hash table. List the places of those that were new, and count them."""
    last, count = len(seen) - 1, 0
    for number in range(len(digests)):
        if number % _AHEAD == 0:
            # Reading ahead lets the processor wait for many cache misses at once.
            for later in digests[number : number + _AHEAD]:
                new[count] += seen[uint(later >> 1 & last)]
        key = digests[number]
        if key:
            slot = key >> 1 & last
            while seen[slot] != key and seen[slot]:
                slot = slot + 1 & last
            if not seen[slot]:
                seen[slot], new[count] = key, number
                count += 1
    return count


@compiled(int32[::1], _TABLE, _ROWS, _LIST, float32[::1])
def rank(counts: Array, pairs: Array, rows: Rows, order: Array, ranks: Array) -> None:
    """Give each row its best rank, in this order, among those that share a pair of its values."""
    last = len(counts) - 1
    for number in order:
        least = len(order)
        for pair in range(len(pairs)):
            values = rows[number, pairs[pair, 0]] << 16 | rows[number, pairs[pair, 1]]
            slot = _mix(pair << 32, signed(values)) & last
            least = min(least, counts[slot])
            counts[slot] += 1
        ranks[number] = least


@compiled(_ROWS, _LIST, int32[:, ::1], _TABLE, _BYTES, int32[::1], _ROWS)
def visit(
    rows: Rows, words: Array, axes: Array, sizes: Array, met: Array, places: Array, new: Rows
) -> int:
    """Give each row its place in a dense table, and list the values of those that were not `met`.

    `axes` numbers each word's values as they come. `sizes` has each axis's length and its room.
    Return the number of new rows, or -1 if an axis is full.
    """
    count = 0
    for number in range(len(rows)):
        place = 0
        for axis in range(len(words)):
            value = rows[number, words[axis]]
            if not axes[axis, value]:
                axes[axis, value] = sizes[axis, 0]
                sizes[axis, 0] += 1
                if sizes[axis, 0] > sizes[axis, 1]:
                    return -1
            place = place * sizes[axis, 1] + axes[axis, value]
            new[count, words[axis]] = value
        places[number] = place
        if not met[place]:
            met[place] = 1
            count += 1
    return count


@compiled(_BYTES, int32[::1], int32[:, ::1])
def relax(distances: Array, states: Array, successors: Array) -> bool:
    """Lower each state's distance to one more than its nearest successor's. Say if any fell."""
    changed = False
    for turn in range(2 * len(states)):
        number = abs(turn - len(states)) - (turn < len(states))
        least = before = distances[states[number]] + 0
        for action in range(successors.shape[1]):
            least = min(least, distances[successors[number, action]] + 1)
        distances[states[number]] = least
        changed |= least < before
    return changed


@compiled(_ROWS, _LIST, _LIST, _ROWS, float32[::1])
def along(plan: Rows, left: Array, words: Array, rows: Rows, out: Array) -> None:
    """Give the moves left from the most alike state of a plan, with `cost` for each difference."""
    sums = np.empty(len(left), np.int32)
    for number in range(len(rows)):
        for place in range(len(left)):
            sums[place] = 0
        for column in range(len(words)):
            value = rows[number, words[column]]
            for place in range(len(left)):
                sums[place] += plan[column, place] != value
        least = 1 << 30
        for place in range(len(left)):
            least = min(least, left[place] + 100 * sums[place] - 2000 * (sums[place] == 0))
        out[number] = least


class Seen:
    """The states met so far, as 64-bit digests."""

    def __init__(self, expected: int) -> None:
        self._table, self.count = np.zeros(1 << expected.bit_length(), np.int64), 0

    def add(self, rows: Rows, outcomes: Array) -> Array:
        """Return the places of the rows that were MOVED to, and are new."""
        digests, new = np.empty((2, len(rows)), np.int64)
        digest(rows, outcomes, digests)
        while self.count + len(rows) > 0.8 * len(self._table):
            old, self._table = self._table, np.zeros(2 * len(self._table), np.int64)
            for part in np.split(old, max(len(old) >> 16, 1)):
                remember(self._table, part, np.empty_like(part))
        count = remember(self._table, digests, new)
        self.count += count
        return new[:count]
