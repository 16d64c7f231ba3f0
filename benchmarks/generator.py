"""Generates games into DIR/easy, DIR/medium and DIR/hard, and measures them.

    python -m benchmarks.generator make DIR [--tier T] [--count N] [--seconds S]
    python -m benchmarks.generator check DIR [--tier T]
    python -m benchmarks.generator summary DIR
    python -m benchmarks.generator later DIR [--tier T]
    python -m benchmarks.generator builtin DIR [--tier T] [--first N] [--count N] [--max-actions N]
    python -m benchmarks.generator sheet DIR

`make` goes on from the games that are there, so it can be run in pieces of S seconds. `builtin`
plays the games from number --first on.
"""

import argparse
import json
import logging
import os
import random
import time
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from arc_agi import Arcade, OperationMode
from arcengine import GameAction
from PIL import Image, ImageColor

from arc_games.catalogue import local_games
from arc_games.generator.design.games import design_game
from arc_games.generator.design.shortcuts import is_solved_by_eye
from arc_games.generator.design.solving import Exploration, greed_wins
from arc_games.generator.folders import write_game
from benchmarks.builtin import play
from events.worlds import ARC
from tests.kit.generated import solutions_of, true_rules

COUNTS = {"easy": 66, "medium": 67, "hard": 67}
SEED, ALLOWANCE, WALKS = 1, 5, 5


def made(folder, tier):
    """The id of each game with the processor seconds that it took, in the order of generation."""
    file = folder / f"{tier}-seconds.json"
    return json.loads(file.read_text()) if file.exists() else {}


def make(options):
    began = time.monotonic()
    for tier in options.tier:
        seconds = made(options.folder, tier)
        for number in range(len(seconds), options.count or COUNTS[tier]):
            if time.monotonic() - began > options.seconds:
                break
            start = time.process_time()
            game = write_game(design_game(tier, SEED, number), options.folder / tier)
            seconds[game.game_id] = time.process_time() - start
            (options.folder / f"{tier}-seconds.json").write_text(json.dumps(seconds))
        print(f"{tier}: {len(seconds)} games in {sum(seconds.values()):.0f} s")


def is_won(arcade, game_id, solutions):
    game = arcade.make(game_id)
    for action in chain(*solutions):
        place = {} if action.x is None else {"x": action.x, "y": action.y}
        frame = game.step(GameAction.from_id(action.id), data=place)
    return frame.state.name == "WIN"


def random_wins(rules, level, actions, dice):
    """It chooses among the moves, so no click is wasted, and it begins again free after a loss."""
    state = start = rules["ground"](None, level)
    for _ in range(actions):
        state = rules["step"](state, dice.choice(rules["actions"](state)))
        if state.won:
            return True
        state = start if state.lost else state
    return False


def check(options):
    # This variable would send the toolkit to ARC's service even when it is told to stay offline.
    os.environ.pop("OPERATION_MODE", None)
    logging.disable(logging.INFO)
    for tier in options.tier:
        folder, dice = options.folder / tier, random.Random(0)
        arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir=str(folder))
        games, won, lucky = local_games(str(folder)), 0, []
        for info in arcade.available_environments:
            won += is_won(arcade, info.game_id, solutions_of(folder, info.game_id))
            rules = true_rules(games[info.game_id])
            for level, baseline in list(enumerate(info.baseline_actions))[1:] * WALKS:
                lucky.append(random_wins(rules, level, ALLOWANCE * baseline, dice))
        print(
            f"{tier}: solutions win {won} of {len(made(options.folder, tier))} games; "
            f"random play wins {sum(lucky)} of {len(lucky)} tries ({np.mean(lucky):.2%})"
        )


def summary(options):
    """What the games' metadata and their times of generation show."""
    rule_sets, times = [], []
    for tier in options.tier:
        files = (options.folder / tier).glob("*/*/metadata.json")
        games, seconds = [json.loads(f.read_text()) for f in files], made(options.folder, tier)
        lengths = [game["baseline_actions"] for game in games]
        firsts, lasts = (np.median([each[end] for each in lengths]) for end in (0, -1))
        print(
            f"{tier}: {len(games)} games, {sum(map(len, lengths))} levels, median baseline "
            f"{firsts:.0f} on the first and {lasts:.0f} on the last, {timing(seconds.values())}"
        )
        rule_sets += [tuple(game["private_tags"]) for game in games]
        times += seconds.values()
    uses = Counter(rule for rules in rule_sets for rule in rules)
    print(f"all: {len(set(rule_sets))} rule sets, {len(uses)} rules, {timing(times)}")
    print(", ".join(f"{rule} {count}" for rule, count in uses.most_common()))


def later(options):
    """How long, how large and how hard the levels of each game's later half are."""
    for tier in options.tier:
        lengths, states, greedy, by_eye = [], [], 0, 0
        for game in local_games(str(options.folder / tier)).values():
            levels = list(zip(true_rules(game)["SESSION"].worlds, game.info.baselines, strict=True))
            for world, baseline in levels[len(levels) // 2 :]:
                goal = Exploration(world, baseline, 10**6, baseline).targets[world.target]
                assert goal.length == baseline
                lengths.append(baseline)
                states.append(goal.nearer_states)
                greedy += greed_wins(world, world.target, ALLOWANCE * baseline)
                by_eye += is_solved_by_eye(world, baseline)
        print(
            f"{tier}: least, median and most actions {np.percentile(lengths, [0, 50, 100])} and "
            f"nearer states {np.percentile(states, [0, 50, 100])}; "
            f"a greedy walk wins {greedy} of {len(lengths)}, and a cheap planner {by_eye}"
        )


def timing(seconds):
    median, most, longest = np.percentile(list(seconds), [50, 95, 100])
    return f"seconds: median {median:.1f}, 95% {most:.1f}, longest {longest:.1f}"


def builtin(options):
    """Without --max-actions, each level allows what the official benchmark allows."""
    limits = {"level_action_multiple": ALLOWANCE}
    if options.max_actions:
        limits = {"max_actions": options.max_actions}
    for tier in options.tier:
        games = list(made(options.folder, tier))[options.first :][: options.count]
        settings = {"games": games, "games_dir": str(options.folder / tier)}
        played = play(settings | {"limits": limits})[0].games
        won, levels = sum(g.levels_completed for g in played), sum(g.levels for g in played)
        endings = dict(Counter(game.ending for game in played))
        print(f"{tier}: {won} of {levels} levels ({won / levels:.1%}), endings {endings}")


def sheet(options):
    """For each tier, the first and below it the last level of the first eight games."""
    colours = np.array([ImageColor.getrgb(symbol.colour) for symbol in ARC.symbols], np.uint8)
    image = Image.new("RGB", (8 * 134 + 6, 3 * 280 - 6), "#8a8174")
    for row, tier in enumerate(COUNTS):
        games = local_games(str(options.folder / tier))
        for column, game_id in enumerate(list(made(options.folder, tier))[:8]):
            rules = true_rules(games[game_id])
            for below, level in enumerate((0, len(games[game_id].info.baselines) - 1)):
                grid = rules["render"](rules["ground"](None, level))
                tile = Image.fromarray(colours[grid.repeat(2, 0).repeat(2, 1)])
                image.paste(tile, (6 + 134 * column, 6 + 280 * row + 134 * below))
    image.quantize(17).save(Path(__file__).parents[1] / "docs/generator.png", optimize=True)


if __name__ == "__main__":
    commands = {each.__name__: each for each in (make, check, summary, later, builtin, sheet)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tier", nargs="+", choices=COUNTS, default=list(COUNTS))
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int)
    parser.add_argument("--seconds", type=float, default=float("inf"))
    parser.add_argument("--max-actions", type=int)
    options = parser.parse_args()
    commands[options.command](options)
