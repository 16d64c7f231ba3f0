"""Which levels the default search solves in a sandbox, with how short a plan and at what cost.

python -m benchmarks.planner hard HARD_CASES     players' programs, on levels that need search
python -m benchmarks.planner cases CASES         known shortest plans, and two large levels
python -m benchmarks.planner families            Sokoban, a trail, sliding blocks and lamps
python -m benchmarks.planner pushworld PUZZLES   a clone of google-deepmind/pushworld
python -m benchmarks.planner generated GAMES     a folder that `arc-schema generate` has filled

To measure another version, copy benchmarks/ and tests/kit/ into its checkout and run this there.
"""

import argparse
import asyncio
import json
from pathlib import Path
from statistics import median

from arc_games.pushworld.rules import Puzzle
from arc_schema.analysis.local_sandboxes import local_sandboxes
from benchmarks import planner_suites as suites
from benchmarks.rival import run_rival
from configs.schema import SandboxSettings
from worldmodel.host.requests import SearchRequest

NEAR = 1.15
# In a smaller search, the fixed costs hide those of an edge and of a state.
MANY_STATES = 10_000
_COPIED = "seconds", "edges", "states", "memory_bytes", "lower_bound", "method", "stopped"


async def measure(level, given):
    code = level.code
    if given.append:
        code = code._replace(source=f"{code.source}\n{given.append.read_text()}")
    async with local_sandboxes(code, level.timeline, SandboxSettings()) as sandboxes:
        report = await sandboxes.search(SearchRequest(seconds=given.seconds, workers=given.workers))
    checked = bool(report.plan and level.is_won_by)
    wrong = checked and not level.is_won_by(report.plan)
    solved = bool(report.plan) and not wrong
    return {
        "name": level.name,
        "solved": solved,
        "length": len(report.plan),
        "human": level.human,
        "shortest": level.shortest,
        "proved": report.shortest,
        "checked": checked,
        "wrong": wrong,
        "errors": [error.message for error in report.errors],
        "plan": " ".join(map(str, report.plan)),
    } | {name: getattr(report, name) for name in _COPIED}


def rival_result(name, given):
    """An earlier result is a row of this benchmark, or the rival's own part of one with a name."""
    if given.rival_results:
        for row in map(json.loads, given.rival_results.read_text().splitlines()):
            if row["name"] == name and (found := row.get("rival", row)):
                return {key: found[key] for key in ("solved", "length", "seconds")}
    if given.rival:
        file = suites.puzzle_files(given)[name]
        return run_rival(given.rival, file, Puzzle.read(file.read_text()), given.seconds)
    return None


def reference(row):
    return row["shortest"] or row["human"]


def holds_its_states(row):
    """The compiled search lets go of each beam's states. `benchmarks.tuned` measures its memory."""
    return row["states"] >= MANY_STATES and row["method"] != "compiled beam"


def line(row):
    length = "WRONG" if row["wrong"] else row["length"] or "-"
    against = f"{'shortest' if row['shortest'] else 'human'} {reference(row)}"
    ratio = f"{row['length'] / reference(row):.2f}×" if row["solved"] and reference(row) else ""
    size = f"{row['memory_bytes'] / row['states']:,.0f}" if holds_its_states(row) else "-"
    text = (
        f"{row['name'][:38]:38} {length:>5} {against if reference(row) else '':12} {ratio:5} "
        f"{'proved' * row['proved']:6} {row['seconds']:6.2f} s "
        f"{row['edges'] / max(row['seconds'], 1e-9):10,.0f} edges/s {size:>5} B/state  "
        f"{row['method'] if row['solved'] else row['stopped']}"
    )
    if rival := row["rival"]:
        text += f" | N+RGD {rival['length'] or '-'} in {rival['seconds']:.1f} s"
    return " | ".join([text, *row["errors"][:1]])


def totals(rows):
    solved = [row for row in rows if row["solved"]]
    yield (
        f"{len(solved)} of {len(rows)} solved, {sum(row['proved'] for row in solved)} proved, "
        f"{sum(row['checked'] for row in rows)} checked on the true rules, "
        f"{sum(row['wrong'] for row in rows)} wrong, {sum(row['seconds'] for row in rows):.1f} s"
    )
    if pairs := [(row["length"], reference(row)) for row in solved if reference(row)]:
        near = sum(ours <= NEAR * theirs for ours, theirs in pairs)
        yield f"Against the human's or the shortest: {_lengths(pairs)}, {near} within {NEAR}×"
    if large := [row for row in rows if row["states"] >= MANY_STATES]:
        speed = median(row["edges"] / row["seconds"] for row in large)
        yield f"Median of {len(large)} large searches: {speed:,.0f} edges/s"
    if raced := [row for row in rows if row["rival"]]:
        won = [row for row in raced if row["rival"]["solved"]]
        yield f"N+RGD solved {len(won)} of {len(raced)}"
        if pairs := [(row["length"], row["rival"]["length"]) for row in won if row["solved"]]:
            yield f"Against N+RGD, where both solved: {_lengths(pairs)}"


def _lengths(pairs):
    ours, theirs = map(sum, zip(*pairs, strict=True))
    return f"{ours} actions against {theirs} on {len(pairs)} levels, {ours / theirs:.2f}×"


async def main(given):
    rows = []
    for level in getattr(suites, given.suite)(given):
        if not given.only or any(part in level.name for part in given.only):
            rows.append(await measure(level, given) | {"rival": rival_result(level.name, given)})
            print(line(rows[-1]), flush=True)
            if given.out:
                given.out.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    if not rows:
        raise SystemExit("no level was found")
    print(*totals(rows), sep="\n")
    return any(row["wrong"] for row in rows)


def arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("suite", choices=("hard", "cases", "families", "pushworld", "generated"))
    add("folder", nargs="?", type=Path)
    add("--seconds", type=float, default=20, help="the time for each level (default: 20)")
    add("--workers", type=int, help="the cores for a search (default: all)")
    add("--only", nargs="+", metavar="NAME", help="the levels whose names contain one of these")
    add("--append", type=Path, metavar="FILE", help="source text to add to each program")
    add("--puzzles", type=Path, help="PushWorld's clone, to check the plans of `hard` on its rules")
    add("--out", type=Path, metavar="FILE", help="write the results as JSON lines")
    add = parser.add_argument_group("pushworld").add_argument
    add("--levels", nargs="+", type=int, default=(1, 2), help="the folders to take (default: 1 2)")
    add("--held-out", action="store_true", help="take the 30 puzzles that nothing is tuned on")
    add("--every", type=int, default=1, metavar="K", help="take each Kth puzzle")
    add("--rival", type=Path, metavar="PATH", help="PushWorld's run_planner, to run as well")
    add("--rival-results", type=Path, metavar="FILE", help="take its results from an earlier --out")
    given = parser.parse_args()
    if given.suite != "families" and not given.folder:
        parser.error(f"{given.suite} needs a folder")
    if given.suite != "pushworld" and (given.rival or given.rival_results):
        parser.error("the rival plays only pushworld")
    if given.out and given.rival_results and given.out.resolve() == given.rival_results.resolve():
        parser.error("--out would overwrite the rival's results")
    return given


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main(arguments())))
