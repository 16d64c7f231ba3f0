"""How often bars and counters are predicted exactly, after the first 10 actions of a level.

python -m benchmarks.bars [GAME...]

Each step is predicted from the steps before it. It is exact if a bar is known, no predicted cell
is wrong, and nothing changed unpredicted in a bar or counter that is only recognised at this step.
"""

import sys
from itertools import pairwise

from benchmarks.traces import traces
from worldmodel.board.bars import Bars

FIRST_ACTIONS = 10


def outcomes(history):
    """For each step that counts, whether it was exact and whether a bar changed."""
    bars, on_level = Bars(), 0
    bars.see(history[0])
    for before, step in pairwise(history):
        predicted = bars.predict(step.action.id)
        bars.see(step)
        on_level = on_level + 1 if step.level == before.level else 0
        if on_level > FIRST_ACTIONS and step.action.id:
            claims, changed = predicted >= 0, bars.mask & (step.grid != before.grid)
            right = (predicted == step.grid)[claims | changed].all()
            yield bool(claims.any() and right), bool(changed.any())


def summary(name, steps):
    ticks = [exact for exact, changed in steps if changed]
    exact = sum(exact for exact, _ in steps) / len(steps)
    return (
        f"{name:12} {exact:6.1%} of {len(steps):5,} steps; "
        f"{sum(ticks) / len(ticks):6.1%} of the {len(ticks):,} on which a bar changed"
    )


if __name__ == "__main__":
    every = []
    for name, history in traces(sys.argv[1:]):
        every += (steps := list(outcomes(history)))
        print(summary(name, steps))
    print(summary("all", every))
