"""Search and backtest speed, and memory per state, through the sandbox.

python -m benchmarks.search [CASES]

CASES is a folder of cases with a reference.py, which is then timed in alternation with ours.
Every time is the median of three runs.
"""

import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from arc_schema.formats.recordings import read_recording
from arc_schema.local_sandboxes import local_sandboxes
from benchmarks.memory import peak_memory
from configs.schema import SandboxSettings
from testkit.solutions import SOLUTIONS
from testkit.worlds import exact_model, history, played
from worldmodel.host.requests import SearchRequest

SETTINGS, ROUNDS = SandboxSettings(), 3
LATTICE = """
def ground(grid, level): return 0, 0, 0
def actions(state): return MOVES
def step(s, a): return (s[0] + a.x) % 171, (s[1] + a.y) % 171, (s[2] + a.id - 1) % 171
def key(state): return state
MOVES = [Action(1, 1, 0), Action(1, 0, 1), Action(2, 0, 0)]
"""


def exact(workers):
    return SearchRequest(seconds=900, use_heuristic=False, method="bfs", workers=workers)


async def timed(awaitable):
    began = time.perf_counter()
    result = await awaitable
    return time.perf_counter() - began, result


def reference(case, *step):
    command = [sys.executable, case.parent / "reference.py", case, *map(str, step)]
    return json.loads(subprocess.check_output(command))["seconds"]


async def bundled():
    for game_id, levels in SOLUTIONS.items():
        before_last = [action for level in levels[:-1] for action in level]
        source = exact_model(game_id.partition("-")[0])
        async with local_sandboxes(source, played(game_id, before_last), SETTINGS) as sandboxes:
            runs = [await timed(sandboxes.search(exact(1))) for _ in range(ROUNDS)]
        seconds, found = median(run[0] for run in runs), runs[0][1]
        print(f"{game_id}, last level: {found.edges:,} edges in {seconds:.3f} s")


async def long_backtests():
    seconds = {}
    lap = played("maze", ["4", "3"] * 10 + ["0"])
    for steps in (3_000, 30_000):
        timeline = [lap[0], *(lap[1:] * steps)[:steps]]
        async with local_sandboxes(exact_model("maze"), timeline, SETTINGS) as sandboxes:
            seconds[steps] = median(await edits(sandboxes, exact_model("maze")))
    print(
        f"backtest of 30,000 steps against 3,000: {seconds[30_000] / seconds[3_000]:.1f}× {seconds}"
    )


async def edits(sandboxes, source, between=lambda: None):
    await sandboxes.backtest()
    seconds = []
    for number in range(ROUNDS):
        between()
        took, report = await timed(sandboxes.backtest(draft=f"{source}\n# {number}"))
        assert report.certified
        seconds.append(took)
    return seconds


async def five_million_states():
    async with local_sandboxes(LATTICE, history(), SETTINGS) as sandboxes:
        with peak_memory() as peak:
            report = await sandboxes.search(exact(1))
    print(f"{report.states:,} states, {report.outcome}: {peak.added / 2**20:.0f} MB")


async def case_figures(case):
    source = (case / "world_model.py").read_text()
    timeline = read_recording(case / "history.recording.jsonl.gz")[0].timeline
    async with local_sandboxes(source, timeline, SETTINGS) as sandboxes:
        theirs = []
        ours = await edits(sandboxes, source, lambda: theirs.append(reference(case)))
    ratio = median(ours) / median(theirs)
    print(f"{case.name} backtest: {median(ours):.3f} s, {ratio:.2f}× the reference's time")
    for expected in json.loads((case / "expected.json").read_text())["searches"]:
        async with local_sandboxes(source, timeline[: expected["at"] + 1], SETTINGS) as sandboxes:
            await search_figures(case, expected, sandboxes)


async def search_figures(case, expected, sandboxes):
    await sandboxes.search(SearchRequest(max_edges=1, method="bfs"))
    seconds, line = {"reference": [], 1: [], 2: []}, ""
    timing = expected["edges"] > 100_000
    for _ in range(ROUNDS if timing else 1):
        seconds["reference"] += [reference(case, expected["at"])] if timing else []
        for workers in (1, 2):
            took, found = await timed(sandboxes.search(exact(workers)))
            seconds[workers].append(took)
            assert len(found.plan) == expected["length"], found
            assert workers > 1 or (found.edges, found.states) == (
                expected["edges"],
                expected["states"],
            )
    if timing:
        base, one, two = map(median, seconds.values())
        line = f"; reference {base:.2f} s, one worker {one / base:.2f}× its time"
        line += f", two {base / two:.2f}× faster"
    for workers in (1, 2) if expected["edges"] > 1_000_000 else ():
        with peak_memory() as peak:
            found = await sandboxes.search(exact(workers))
        line += f"; {peak.added / found.states:.0f} B a state with {workers}"
    print(
        f"{case.name} at {expected['at']}: {expected['edges']:,} edges, as expected{line}",
        flush=True,
    )


async def main(folders):
    await bundled()
    await long_backtests()
    await five_million_states()
    for folder in folders:
        for expected in sorted(Path(folder).glob("*/expected.json")):
            await case_figures(expected.parent)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
