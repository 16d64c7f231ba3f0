"""The cost of search and of the backtest in CPU time and memory, measured through the sandbox.

python -m benchmarks.search [CASES] [--only PART ...]

Every ratio is the median of three rounds, in which the reference and the product alternate.
"""

import argparse
import asyncio
from statistics import median

from arc_schema.analysis.local_sandboxes import ModelCode, local_sandboxes
from benchmarks.memory import peak_memory
from benchmarks.search_cases import LARGE, cases, sandbox_timed
from configs.schema import SandboxSettings
from events.episode import Episode
from tests.kit.worlds import exact_model, history, played
from worldmodel.host.requests import SearchRequest

SETTINGS, ROUNDS = SandboxSettings(), 3
# A large search is cut off once the reference has expanded this many states.
EXPANDED_STATES = {"sk48": 60_000, "s5i5": 8_000}
SMALL_CAP_MB = 256
LATTICE = """
def ground(grid, level): return 0, 0, 0
def actions(state): return MOVES
def step(s, a): return (s[0] + a.x) % 171, (s[1] + a.y) % 171, (s[2] + a.id - 1) % 171
MOVES = [Action(1, 1, 0), Action(1, 0, 1), Action(2, 0, 0)]
"""


def breadth_first(workers=1, max_edges=None):
    return SearchRequest(seconds=900, max_edges=max_edges, method="bfs", workers=workers)


async def edges(folder):
    """CPU time per edge against the reference, on world models that have no `key`."""
    for name, at in LARGE:
        await edge_cost(cases(folder)[name], at, EXPANDED_STATES[name])
    await edge_cost(cases(folder)["s5i5"], 134)


async def edge_cost(case, at, most_states=None):
    ratios = []
    async with case.sandboxes(at) as sandboxes:
        for _ in range(ROUNDS):
            # This loads the world model, and frees the search of the round before.
            await sandboxes.search(breadth_first(max_edges=1))
            theirs, count = case.reference_search(at, most_states)
            ours, report = await sandbox_timed(sandboxes.search(breadth_first(1, count)))
            assert report.edges == count, report
            ratios.append(ours / theirs)
    each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
    print(f"{case.name} at {at}, {count:,} edges: {median(ratios):.2f}× the CPU time ({each})")


async def memory(folder):
    """Memory per state and speed, with one worker and two, in searches of over a million edges."""
    for case in cases(folder).values():
        for expected in (search for search in case.searches if search["edges"] > 1_000_000):
            for workers in (1, 2):
                await memory_per_state(case, expected, workers)


async def memory_per_state(case, expected, workers):
    async with case.sandboxes(expected["at"]) as sandboxes:
        await sandboxes.search(breadth_first(max_edges=1))
        with peak_memory(every=0.25) as peak:
            found = await sandboxes.search(breadth_first(workers))
    assert len(found.plan) == expected["length"], found
    each = peak.added / found.states
    told = f"{each:.0f} B a state, {found.seconds:.1f} s"
    print(f"{case.name} at {expected['at']}, workers {workers}: {told}")


async def memory_cap(folder):
    """What the large searches return when they reach a small cap on memory."""
    for name, at in LARGE:
        async with cases(folder)[name].sandboxes(at, memory_mb=SMALL_CAP_MB) as sandboxes:
            await sandboxes.search(breadth_first(max_edges=1))
            with peak_memory(every=0.25) as peak:
                report = await sandboxes.search(SearchRequest(seconds=150))
        print(
            f"{name} at {at}, capped at {SMALL_CAP_MB} MB: took {peak.added / 2**20:.0f} MB, "
            f"{len(report.plan)} actions, stopped by {report.stopped}"
        )


async def backtests(folder):
    """A backtest after an edit, against the reference."""
    for case in cases(folder).values():
        async with case.sandboxes() as sandboxes:
            ours = await edits(sandboxes, case.source)
        theirs = median(case.reference_backtest() for _ in range(ROUNDS))
        print(f"{case.name} backtest: {ours:.2f} s, {ours / theirs:.2f}× the CPU time")


async def sizes(_):
    """A long history and a large space, neither of which needs the cases."""
    seconds, lap = {}, played("maze", ["4", "3"] * 10 + ["0"])
    for steps in (3_000, 30_000):
        timeline = [lap[0], *(lap[1:] * steps)[:steps]]
        async with local_sandboxes(ModelCode(exact_model("maze")), timeline, SETTINGS) as sandboxes:
            seconds[steps] = await edits(sandboxes, exact_model("maze"), timeline)
    print(f"backtest of 30,000 steps against 3,000: {seconds[30_000] / seconds[3_000]:.1f}×")
    async with local_sandboxes(ModelCode(LATTICE), history(), SETTINGS) as sandboxes:
        with peak_memory(every=0.25) as peak:
            report = await sandboxes.search(breadth_first())
    print(f"{report.states:,} states, {report.outcome}: {peak.added / 2**20:.0f} MB")


async def edits(sandboxes, source, timeline):
    await sandboxes.backtest()
    seconds = []
    for number in range(ROUNDS):
        draft = Episode("local", timeline=timeline, source=f"{source}\n# {number}", revision=2)
        took, report = await sandbox_timed(sandboxes.backtest(draft))
        assert report.certified
        seconds.append(took)
    return median(seconds)


PARTS = {part.__name__: part for part in (sizes, edges, memory, memory_cap, backtests)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?")
    parser.add_argument("--only", nargs="+", choices=PARTS)
    given = parser.parse_args()
    for name in given.only or (PARTS if given.cases else ["sizes"]):
        asyncio.run(PARTS[name](given.cases))
