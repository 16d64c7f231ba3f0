"""The levels of each suite of `benchmarks.planner`."""

import json
from functools import partial
from itertools import islice
from pathlib import Path

from arc_games.catalogue import local_games
from arc_games.generator.folders import SOLUTIONS
from arc_games.generator.sources import true_world_model
from arc_games.local import LocalGame
from arc_games.pushworld.environment import solution_of
from arc_games.pushworld.rules import Puzzle
from arc_schema.analysis.local_sandboxes import ModelCode
from arc_schema.formats.recordings import read_recording
from benchmarks.search_cases import HISTORY, LARGE
from benchmarks.search_cases import cases as read_cases
from tests.kit.generated import solutions_of
from tests.kit.puzzles import levels
from tests.kit.puzzles.levels import Level, pushworld_level

HELD_OUT, GENERATED = 30, 40


def hard(given):
    for expected in sorted(given.folder.glob("*/expected.json")):
        folder = expected.parent
        code = ModelCode((folder / "world_model.py").read_text())
        timeline = read_recording(folder / HISTORY)[0].timeline
        for level in json.loads(expected.read_text())["levels"]:
            name, human = f"{folder.name}/{level['puzzle']}", level["human"]
            wins = given.puzzles and _true_rules(given.puzzles, level["puzzle"])
            yield Level(name, code, timeline[: level["at"] + 1], human=human, is_won_by=wins)


def _true_rules(folder, name):
    if not (file := next(folder.rglob(f"{name}.pwp"), None)):
        raise SystemExit(f"{folder} does not hold {name}.pwp")
    puzzle = Puzzle.read(file.read_text())
    return lambda plan: puzzle.is_solved_by("UDLR"[action.id - 1] for action in plan)


def cases(given):
    found = read_cases(given.folder)
    known = [(name, s["at"], s["length"]) for name, case in found.items() for s in case.searches]
    for name, at, shortest in [*known, *((name, at, None) for name, at in LARGE)]:
        case = found[name]
        yield Level(f"{name}/{at}", ModelCode(case.source), case.timeline[: at + 1], shortest)


def families(given):
    return levels.families().values()


def pushworld(given):
    for name, file in puzzle_files(given).items():
        solution = solution_of(file)
        human = len(solution.plan) if solution and solution.plan else None
        yield pushworld_level(name, Puzzle.read(file.read_text()), human)


def puzzle_files(given):
    """The held-out puzzles are spread evenly over levels 3 and 4, in order of level and name."""
    files = [
        file
        for level in ((3, 4) if given.held_out else given.levels)
        for file in sorted(given.folder.glob(f"**/level{level}/*.pwp"), key=lambda file: file.name)
    ]
    if given.held_out and files:
        files = [files[i * len(files) // HELD_OUT] for i in range(HELD_OUT)]
    return {f"{file.parent.name}/{file.stem}": file for file in files[:: given.every]}


def generated(given):
    return islice(_generated_levels(given.folder), GENERATED)


def _generated_levels(folder):
    for game_id, game in sorted(local_games(str(folder)).items()):
        if Path(folder, SOLUTIONS, f"{game_id}.json").exists():
            code, play = ModelCode(true_world_model(game.code)), LocalGame(game)
            timeline = [play.last]
            for level, actions in enumerate(solutions_of(folder, game_id)):
                name, shortest = f"{game_id}/{level + 1}", game.info.baselines[level]
                clears = partial(_clears, game, timeline)
                yield Level(name, code, timeline, shortest, is_won_by=clears)
                timeline = [*timeline, *map(play.act, actions)]


def _clears(game, timeline, plan):
    play = LocalGame(game, timeline)
    for action in plan:
        play.act(action)
    return play.last.level > timeline[-1].level
