"""Parses each frame of the shared traces into letters, and draws the letters back.

python -m benchmarks.board [GAME...]

The letters are put on the board of the level's first frame, as a world model would put them, and
are drawn with the looks that the history has shown so far. Levels on no grid are left out.
"""

import sys
from collections import Counter

import numpy as np

from benchmarks.traces import traces
from worldmodel.board import BoardReader
from worldmodel.board.drawing import draw


def counts(history):
    reader, total, level = BoardReader(), Counter(), None
    for step in history:
        reader.see(step)
        if reader.lattice.size == 1 or step.won:
            continue
        if step.level != level or not step.action.id:
            first, level = reader.board(), step.level
        board = first
        for cell, look in reader.reading.items():
            was = first._layout.reading[cell]
            if look is not was:
                board = board.replace(cell, look.floor + look.letter)
        drawn = draw(board)
        claims = drawn >= 0
        wrong = np.count_nonzero(claims & (drawn != step.grid))
        total.update(frames=1, claimed=np.count_nonzero(claims), wrong=wrong)
    return total


def summary(name, total):
    frames, claimed, wrong = (total[key] for key in ("frames", "claimed", "wrong"))
    share = claimed / frames / 64**2
    return f"{name:12} {frames:5,} frames, {wrong} wrong cells, {share:.1%} claimed"


if __name__ == "__main__":
    every = Counter()
    for name, history in traces(sys.argv[1:]):
        every += (total := counts(history))
        print(summary(name, total) if total else f"{name:12} on no grid")
    print(summary("all", every))
