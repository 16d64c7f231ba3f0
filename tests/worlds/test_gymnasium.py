"""Gymnasium's and MiniGrid's own environments, played through the whole loop."""

import sys
from pathlib import Path
from random import Random

import gymnasium
import pytest

import arc_schema
from arc_common.errors import BadInput
from arc_games.catalogue import local_games
from arc_games.gymnasium.environment import Registry
from events.actions import Action
from tests.kit.puzzles import lines, playback

OWN = """
import gymnasium, numpy as np
from gymnasium import spaces

class Counter(gymnasium.Env):
    action_space = spaces.Discrete(2, start=5)
    observation_space = spaces.Dict(row=spaces.MultiDiscrete([20] * 3), turn=spaces.Discrete(9))

    def reset(self, seed=None, options=None):
        return {"row": np.array([0, 1, 12]), "turn": 0}, {}

    def step(self, action):
        return {"row": np.array([action, 1, 12]), "turn": 1}, 3, True, False, {"is_success": False}

class Photo(Counter):
    observation_space = spaces.Box(0, 255, (30, 30, 3), np.uint8)

    def reset(self, seed=None, options=None):
        return np.arange(2700, dtype=int).reshape(30, 30, 3).astype(np.uint8) // 2, {}

gymnasium.register("lab/Counter-v0", Counter)
gymnasium.register("Photo-v0", Photo)
"""


@pytest.fixture
def own_module(monkeypatch, tmp_path):
    Path("own_envs.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    del sys.modules["own_envs"], gymnasium.registry["lab/Counter-v0"]
    del gymnasium.registry["Photo-v0"]


def started(name, seed=0):
    game = Registry().start(name, seed)
    return game, game.opening()


def drawn(seen):
    return ["".join(seen.symbols[value].glyph for value in row) for row in seen.frames]


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4", "BabyAI-GoToLocal-v0"])
def test_rewards_and_steps_are_those_of_a_bare_loop(play, name):
    Registry()
    bare, dice = gymnasium.make(name), Random(name)
    actions = [dice.randrange(bare.action_space.n) for _ in range(40)]
    model = playback(name, [action + 1 for action in actions])
    run = play(environment="gymnasium", model=model, seeds=[4])
    bare.reset(seed=4)
    rewards = []
    for action in actions:
        _, reward, terminated, truncated, _ = bare.step(action)
        rewards.append(reward)
        if terminated or truncated:
            break
    assert [step.reward for step in run.find(f"{name}.seed4").timeline[1:]] == rewards


def test_each_of_taxis_states_has_a_grid_of_its_own_whatever_the_last_action():
    game, first = started("Taxi-v4")
    taxi, grids = game._env.unwrapped, {}
    assert first.frames.shape == (7, 11) and drawn(first)[0] == "+---------+"
    for state in range(500):
        *_, passenger, destination = taxi.decode(state)
        if passenger != destination:
            taxi.s, taxi.lastaction = state, state % 6
            grids[state] = game._seen(None, "NOT_FINISHED", 0).frames.tobytes()
    assert len(set(grids.values())) == len(grids) == 400
    assert first.frames.tobytes() in grids.values()
    assert "' ' on yellow" in [symbol.name for symbol in first.symbols]


def test_minigrid_shows_the_view_upright_with_its_mission_and_direction():
    game, seen = started("MiniGrid-Empty-5x5-v0")
    assert drawn(seen)[-3:] == ["###..G#", "###...#", "###...#"]
    assert seen.message == "direction: 0; mission: get to the green goal square"
    assert {symbol.name for symbol in seen.symbols} == {"grey wall", "empty", "green goal"}
    world = game.world()
    assert (world.actions[:3], world.bounds) == (("left", "right", "forward"), (0, 1))


@pytest.mark.parametrize(
    ("name", "seed", "actions", "state", "bounds"),
    [
        ("MiniGrid-Empty-5x5-v0", 0, [3, 3, 2, 3, 3], "WIN", (0, 1)),
        ("MiniGrid-Empty-5x5-v0", 0, [1] * 100, "OUT_OF_TIME", (0, 1)),
        ("MiniGrid-DistShift1-v0", 0, [3, 3], "GAME_OVER", (0, 1)),
        ("CliffWalking-v1", 0, [1, *[2] * 11, 3], "WIN", (float("-inf"), 0)),
        ("FrozenLake-v1", 0, [2] * 100, "GAME_OVER", (0, 1)),
        ("Taxi-v4", 0, [1] * 200, "OUT_OF_TIME", (-2000, 20)),
    ],
)
def test_a_win_a_loss_and_a_time_limit_are_told_apart(name, seed, actions, state, bounds):
    game, _ = started(name, seed)
    states = (game.act(Action(action)).state for action in actions)
    assert next(found for found in states if found != "NOT_FINISHED") == state
    assert game.world().bounds == bounds


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Pendulum-v1", "must be Discrete"),
        ("CartPole-v1", "no `ansi` rendering, and its observation, Box"),
        ("Blackjack-v1", "no `ansi` rendering"),
        ("Taxi-v3", "Taxi-v4"),
        ("Taxy-v4", "Did you mean: `Taxi`"),
        ("MiniGrid-DoorKey", "ambiguous"),
        ("no_such_module:Game-v0", "cannot import no_such_module"),
        (None, "name Gymnasium's games with -g"),
    ],
)
def test_an_unsuitable_environment_is_refused_before_the_run(play, name, reason):
    with pytest.raises(BadInput, match=reason):
        play(environment="gymnasium", games=[name] if name else [])
    assert not Path("run").exists()


def test_an_environment_that_a_users_module_registers(play, own_module):
    name = "own_envs:lab/Counter-v0"
    (episode,) = play(environment="gymnasium", model=playback(name, [2])).episodes.values()
    assert (lines(episode, 0), lines(episode, 1)) == (["01@"], ["61@"])
    assert (episode.now.message, episode.ending.cause) == ("turn: 1", "lost")
    assert arc_schema.replay("run").replayed == ["own_envs.lab_Counter-v0@1"]
    with pytest.raises(BadInput, match="as a picture does"):
        local_games(None, "gymnasium", ["own_envs:Photo-v0"])


def test_a_random_world_resumes_forks_and_replays_until_its_package_changes(
    without_ray, monkeypatch
):
    model = playback("CliffWalkingSlippery-v1", [1] * 12)
    arc_schema.run("run", environment="gymnasium", model=model, seeds="7", max_actions=6)
    assert arc_schema.fork("run", "Cliff", 3, "fork", max_actions=8).games[0].actions == 8
    with monkeypatch.context() as patch:
        installed = gymnasium.__version__
        patch.setattr(gymnasium, "__version__", "9.0")
        with pytest.raises(BadInput, match=f"pip install gymnasium=={installed}"):
            arc_schema.resume("run", max_actions=9)
    assert arc_schema.resume("run", max_actions=9).games[0].actions == 9
    assert arc_schema.replay("run").replayed == ["CliffWalkingSlippery-v1.seed7@1"]


@pytest.mark.parametrize(
    ("environment", "module", "game"),
    [
        ("gymnasium", "gymnasium", "Taxi-v4"),
        ("gymnasium", "minigrid", "BabyAI-GoToLocal-v0"),
        ("mazebench", "mazebench_cli", "mazebench"),
        ("pushworld", "yaml", "any"),
    ],
)
def test_a_missing_extra_gets_the_command_that_installs_it(monkeypatch, environment, module, game):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(BadInput, match=rf'pip install "arc-schema\[{environment}\]"'):
        local_games(None, environment, [game])


def test_the_list_of_games_holds_the_suitable_ones(cli):
    status, out, _ = cli("games", "--environment", "gymnasium")
    listed = {line.split()[0] for line in out.splitlines()}
    assert status == 0 and {"Taxi-v4", "BabyAI-BossLevel-v0"} < listed
    assert "CartPole-v1" not in listed
