"""What tests and benchmarks may know of a generated game, and a player may not."""

import json

from arc_games.generator.folders import SOLUTIONS
from arc_games.generator.sources import true_world_model
from events.actions import Action, parse_action


def true_rules(game):
    """The functions of the game's true world model, by name."""
    names = {"Action": Action}
    exec(true_world_model(game.code), names)
    return names


def solutions_of(folder, game_id):
    levels = json.loads((folder / SOLUTIONS / f"{game_id}.json").read_text())
    return [[parse_action(text) for text in level] for level in levels]
