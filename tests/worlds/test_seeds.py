"""A game is played once for each seed, and can still be found by its name."""

from pathlib import Path

import pytest

import arc_schema
from arc_common.errors import BadInput
from events.run import match_game, read_run
from tests.cli.test_steering import live, phases
from tests.games.test_random_games import dice, frames  # noqa: F401
from tests.kit.puzzles import playback

pytestmark = pytest.mark.usefixtures("without_ray")


def test_the_seed_alone_decides_a_games_draws(play, dice):  # noqa: F811
    run = play(**dice, games=["one"], seeds=[1, 2], seed=9)
    assert [game.seed for game in run.games] == [1, 2]
    assert frames(run, "one.seed1") != frames(run, "one.seed2")
    assert frames(play("again", **dice, games=["one.seed2"])) == frames(run, "one.seed2")
    assert frames(play("plain", **dice, games=["one"], seed=2)) == frames(run, "one.seed2")
    assert len(arc_schema.replay("run").replayed) == 2


def test_the_flag_a_fork_and_a_resume(cli):
    assert cli("run", "-o", "run", "-g", "maze", "--seeds", "1,10,1", "--max-actions", 2)[0] == 0
    assert list(read_run("run").episodes) == ["maze-v1.seed1@1", "maze-v1.seed10@1"]
    (forked,) = arc_schema.fork("run", "maze.seed1", 1, "fork", max_actions=3).games
    assert (forked.game_id, forked.actions) == ("maze-v1.seed1", 3)
    assert [game.actions for game in arc_schema.resume("run", max_actions=4).games] == [4, 4]
    for wrong in ("1,x", "-1", ","):
        status, _, error = cli("run", "-o", "bad", "--seeds", wrong)
        assert status == 2 and "seeds" in error and not Path("bad").exists()


def test_a_file_for_one_seed_wins_over_a_file_for_the_game(play):
    Path("plans").mkdir()
    playback("maze", [1], "plans/any.json")
    playback("maze-v1.seed2", [1, 2], "plans/two.json")
    run = play(model="playback:plans", seeds=[1, 2])
    assert [episode.steps for episode in run.episodes.values()] == [1, 2]
    assert list(play("own", model="playback:plans/two.json").episodes) == ["maze-v1.seed2@1"]


def test_game_models_names_a_game_or_one_of_its_seeds(play):
    one, two = playback("maze", [1], "one.json"), playback("maze", [1, 2], "two.json")
    run = play(games=["maze"], seeds=[1, 10], game_models={"maze": one, "maze.seed1": two})
    assert [run.find(f"maze.seed{seed}").steps for seed in (1, 10)] == [2, 1]


def test_add_begins_each_seed_and_retry_finds_one(cli):
    with live(model="external", games="flip", seeds=[1, 2]):
        assert cli("add", "run", "maze")[1].count("has begun") == 2
        assert "maze-v1.seed7@1 has begun" in cli("add", "run", "maze.seed7")[1]
        assert "flip-v1.seed2@2 has begun" in cli("retry", "run", "flip.seed2", "--force")[1]
        assert "flip-v1.seed1, flip-v1.seed2" in cli("retry", "run", "flip")[2]
        assert len(phases()) >= 5


def test_each_arm_of_an_experiment_plays_each_seed():
    Path("seeds.toml").write_text('games = ["flip"]\n[arms.a]\n[arms.b]\n')
    arc_schema.experiment("seeds.toml", "out", max_actions=1, seeds=[1, 2])
    played = [list(read_run(log.parent).episodes) for log in Path("out").glob("*/*/*.db")]
    assert played == [["flip-v1.seed1@1", "flip-v1.seed2@1"]] * 2


def test_a_whole_name_wins_over_a_prefix_and_long_lists_are_cut():
    assert match_game("Pull", ["Pull.seed1", "Pull_Up.seed1"]) == "Pull.seed1"
    with pytest.raises(BadInput, match=r"and 970 more$"):
        match_game("x", [f"game{number}" for number in range(1000)])
