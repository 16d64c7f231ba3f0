"""The bundled games against their solutions and their exact world models."""

import json
import logging
import random
import runpy
from pathlib import Path

import pytest
from arc_agi.local_wrapper import LocalEnvironmentWrapper
from arc_agi.models import EnvironmentInfo
from arcengine import GameAction

from arc_games.catalogue import BUNDLED
from events.actions import RESET, Action, parse_action
from tests.kit.solutions import SOLUTIONS

MODELS = Path(__file__).parents[2] / "tests" / "kit" / "world_models"

pytestmark = pytest.mark.parametrize("game_id", SOLUTIONS)


def start(game_id):
    name, version = game_id.split("-")
    folder = str(BUNDLED / name / version)
    info = EnvironmentInfo(game_id=game_id, class_name=name.title(), local_dir=folder)
    return LocalEnvironmentWrapper(info, logging.getLogger(__name__), scorecard_id="test")


def act(game, action):
    return game.step(GameAction.from_id(action.id), data={"x": action.x, "y": action.y})


def test_each_solution_clears_its_level_on_its_last_action(game_id):
    game = start(game_id)
    for level, solution in enumerate(SOLUTIONS[game_id]):
        cleared = [act(game, parse_action(text)).levels_completed for text in solution]
        assert cleared == [level] * (len(solution) - 1) + [level + 1]
    assert game.observation_space.state.name == "WIN"


def test_baselines_are_twice_the_shortest_solutions(game_id):
    metadata = json.loads(BUNDLED.joinpath(*game_id.split("-"), "metadata.json").read_text())
    assert metadata["game_id"] == game_id
    assert metadata["baseline_kind"] == "reference"
    assert metadata["baseline_actions"] == [2 * len(level) for level in SOLUTIONS[game_id]]


@pytest.mark.parametrize("level", range(4))
def test_the_model_predicts_random_play(game_id, level):
    model = runpy.run_path(str(MODELS / f"{game_id.split('-')[0]}.py"), {"Action": Action})
    game, dice = start(game_id), random.Random(level)
    for solution in SOLUTIONS[game_id][:level]:
        for text in solution:
            act(game, parse_action(text))
    state = model["ground"](game.observation_space.frame[-1], level)
    for _ in range(100):
        key = dice.choice(game.observation_space.available_actions)
        action = Action(6, dice.randrange(64), dice.randrange(64)) if key == 6 else Action(key)
        seen, state = act(game, action), model["step"](state, action)
        assert (model["render"](state) == seen.frame[0]).all()
        assert model["is_goal"](state) == (seen.levels_completed > level)
        if seen.levels_completed > level:
            break
        dead = "is_dead" in model and model["is_dead"](state)
        assert dead == (seen.state.name == "GAME_OVER")
        if dead:
            state = model["ground"](act(game, RESET).frame[-1], level)
