"""How short the plans are that the default search finds, and how long it takes.

python -m benchmarks.plan_lengths large CASES       the large levels, in 20 s each
python -m benchmarks.plan_lengths expected CASES    the searches of every expected.json
python -m benchmarks.plan_lengths generated GAMES   40 levels of generated games, in 20 s each

With `expected`, `--against CHECKOUT` also times another version of the product, and `--case` picks
cases. GAMES is a folder that `arc-schema generate` has filled.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path
from statistics import mean

from arc_games.catalogue import local_games
from arc_games.generator.folders import SOLUTIONS
from arc_games.generator.sources import true_world_model
from arc_games.local import LocalGame
from arc_schema.analysis.local_sandboxes import ModelCode, local_sandboxes
from benchmarks.search_cases import HISTORY, LARGE, cases
from configs.schema import SandboxSettings
from tests.kit.generated import solutions_of
from tests.kit.worlds import ROOT
from worldmodel.host.requests import SearchRequest

SECONDS, LEVELS = 20, 40
# This uses only the public API, so that it runs on every version.
PLAN_EACH = """
import json, sys, arc_schema
found = [arc_schema.plan(*sys.argv[1:3], at=int(at)) for at in sys.argv[3:]]
print(json.dumps([(len(report.plan), report.seconds, report.shortest) for report in found]))
"""


async def large(given):
    for name, at in LARGE:
        async with cases(given.folder)[name].sandboxes(at) as sandboxes:
            report = await sandboxes.search(SearchRequest(seconds=SECONDS))
        print(
            f"{name} at {at}: {len(report.plan)} actions by {report.method}, lower bound "
            f"{report.lower_bound}, {report.edges:,} edges, {report.memory_bytes >> 20} MB, "
            f"{report.seconds:.1f} s"
        )


async def expected(given):
    checkouts = [ROOT, given.against] if given.against else [ROOT]
    for name in given.case or cases(given.folder):
        case = cases(given.folder)[name]
        results = [plan_each(checkout, case) for checkout in checkouts]
        for search, *found in zip(case.searches, *results, strict=True):
            told = [
                f"{length} in {seconds:.2f} s{', proved' * proved}"
                for length, seconds, proved in found
            ]
            print(f"{name} at {search['at']}, shortest {search['length']}:", " against ".join(told))


def plan_each(checkout, case):
    files = [(case.folder / name).resolve() for name in ("world_model.py", HISTORY)]
    command = [sys.executable, "-Pc", PLAN_EACH, *files, *(str(s["at"]) for s in case.searches)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return json.loads(subprocess.check_output(command, env=environment))


async def generated(given):
    ratios, seconds, proved = [], [], 0
    levels = list(islice(level_starts(given.folder), LEVELS))
    for game, timeline in levels:
        code = ModelCode(true_world_model(game.code))
        async with local_sandboxes(code, timeline, SandboxSettings()) as it:
            report = await it.search(SearchRequest(seconds=SECONDS))
        level, play = timeline[-1].level, LocalGame(game, timeline)
        for action in report.plan:
            play.act(action)
        if play.last.level > level:
            ratios.append(len(report.plan) / game.info.baselines[level])
        seconds.append(report.seconds)
        proved += report.shortest
    print(
        f"{len(ratios)} of {len(levels)} levels cleared on the engine, {proved} proved shortest; "
        f"mean length {mean(ratios):.3f}× the shortest; {mean(seconds):.2f} s on average, "
        f"{max(seconds):.2f} s at most"
    )


def level_starts(folder):
    """Yield each game with its timeline up to the start of each level."""
    for game_id, game in sorted(local_games(folder).items()):
        if Path(folder, SOLUTIONS, f"{game_id}.json").exists():
            play = LocalGame(game)
            timeline = [play.last]
            for actions in solutions_of(Path(folder), game_id):
                yield game, list(timeline)
                timeline += map(play.act, actions)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, expected, generated)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder")
    parser.add_argument("--against")
    parser.add_argument("--case", nargs="+")
    arguments = parser.parse_args()
    asyncio.run(parts[arguments.part](arguments))
