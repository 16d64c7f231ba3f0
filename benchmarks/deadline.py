"""Plays 110 games against a deadline, with a slow scripted player and four slots for its calls.

python -m benchmarks.deadline [SECONDS] [SECONDS_PER_CALL]        by default 600 and 1

Each level takes a set number of calls, so what equal shares of the same calls would have scored
is computed exactly. `builtin` is kept out, as it would climb these ladders with no calls at all.
"""

import os
import sys
import time
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import arc_schema
from events.log import Log
from tests.kit.ladders import CLIMBER, GAMES, LADDERS, LEVELS, calls_per_level

SLOTS = 4


def score_with_equal_shares(calls):
    """The games take turns, and one that is won leaves its turns to the others."""
    needs = [list(accumulate(calls_per_level(number))) for number in range(GAMES)]
    given = [0] * GAMES
    while calls and (playing := [n for n in range(GAMES) if given[n] < needs[n][-1]][:calls]):
        calls -= len(playing)
        for number in playing:
            given[number] += 1
    cleared = [sum(total <= given[n] for total in needs[n]) for n in range(GAMES)]
    return fmean(100 * levels * (levels + 1) / (LEVELS * (LEVELS + 1)) for levels in cleared)


def call_times(folder, streams):
    with Log(folder) as log:
        return [
            (after.time - record.time).total_seconds()
            for stream in streams
            for record, after in pairwise(log.read(stream=stream))
            if record.event.kind == "model_call_started"
        ]


def main(deadline=600.0, seconds_per_call=1.0):
    os.environ["SECONDS_PER_CALL"] = str(seconds_per_call)
    limits = {"deadline": deadline, "max_concurrent_calls": SLOTS, "builtin_when_idle": False}
    config = arc_schema.load_config(model=CLIMBER, environment=LADDERS, limits=limits)
    with TemporaryDirectory() as scratch:
        began = time.monotonic()
        report = arc_schema.run(folder := Path(scratch, "run"), config=config)
        took = time.monotonic() - began
        episodes = arc_schema.read_run(folder).episodes
        calls = call_times(folder, episodes)
    print(f"The run took {took:.1f} s of {deadline:g}.")
    print(f"{sum(episode.steps > 0 for episode in episodes.values())} of {GAMES} games played.")
    print(f"{len(calls)} calls kept the slots {sum(calls) / (SLOTS * took):.1%} busy.")
    print(f"Score {report.score:.2f}; with equal shares {score_with_equal_shares(len(calls)):.2f}.")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
