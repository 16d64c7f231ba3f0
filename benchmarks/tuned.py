"""The speed of the tuned search against plain breadth-first search, and its memory for a state.

python -m benchmarks.tuned HARD_CASES [NAME ...]

Each speed is that of a second call of 10 s, so it leaves out compiling and most new cases.
"""

import asyncio
import sys
import tracemalloc
from argparse import Namespace
from math import inf
from pathlib import Path

import numpy as np

from arc_schema.analysis.local_sandboxes import local_sandboxes
from benchmarks.planner_suites import hard
from configs.schema import SandboxSettings
from tests.kit.puzzles.problems import finished, problem_at, table_of
from worldmodel.host.requests import SearchRequest
from worldmodel.search.tuned.beam import Beam
from worldmodel.search.tuned.space import Progress

SHORT_FORM = Path(__file__).with_name("packed_pushworld.txt").read_text()
SECONDS, WIDTH, DEPTH = 10, 50_000, 60


async def speed(level, added="", seconds=SECONDS, **request):
    code = level.code._replace(source=f"{level.code.source}\n{added}")
    async with local_sandboxes(code, level.timeline, SandboxSettings()) as sandboxes:
        first = await sandboxes.search(SearchRequest(seconds=seconds, **request))
        second = await sandboxes.search(SearchRequest(seconds=seconds, resume=True, **request))
    return (second.edges - first.edges) / (second.seconds - first.seconds)


def bytes_for_a_state(level):
    """Run one beam twice, so that the table has its cases before the memory is traced."""
    table, rows = table_of(problem_at(level))
    pairs = np.array([(word, word) for word in table.variables])
    for traced in (False, True):
        progress = Progress(inf)
        beam = Beam(table, lambda rows: np.zeros(len(rows), "f"), pairs, WIDTH, 40, progress, None)
        if traced:
            tracemalloc.start()
        finished(beam.run(rows[0], DEPTH))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / progress.states


async def main(folder, *names):
    for level in hard(Namespace(folder=Path(folder), puzzles=None)):
        if not names or any(name in level.name for name in names):
            plain = await speed(level, seconds=2, method="bfs", workers=1)
            print(f"{level.name}: plain {plain:,.0f} edges/s", flush=True)
            for name, added in (("table", ""), ("packed", SHORT_FORM)):
                one, two = [await speed(level, added, workers=count) for count in (1, 2)]
                print(
                    f"  {name}: {one:,.0f}, {one / plain:.0f}×; on two cores {two / one:.2f}× that"
                )
            print(f"  {bytes_for_a_state(level):.0f} bytes a state", flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
