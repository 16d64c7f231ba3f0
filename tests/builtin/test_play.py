"""builtin through the real loop."""

import pytest

from arc_agent.players.builtin import strategy
from tests.builtin.decisions import assert_fresh_instances_decide_as_logged, records_of

DISGUISED, TINIES = "tests.builtin.worlds:Disguised", "tests.builtin.worlds:Tinies"
LIMITS = {"max_actions": 400}


@pytest.mark.parametrize("game", ["maze", "push", "flip"])
def test_it_wins_in_disguise_with_a_certified_model(play, game):
    episode = play(environment=DISGUISED, games=[game], limits=LIMITS).find(game)
    assert episode.won and episode.certified


@pytest.mark.parametrize("game", ["field", "slider"])
def test_it_explores_its_way_through_a_game_that_has_no_tiles(play, game):
    episode = play(environment=TINIES, games=[game], limits=LIMITS).find(game)
    assert episode.won and not episode.certified


def test_it_gives_up_and_a_fresh_instance_explores_as_the_long_lived_one(
    play, tmp_path, monkeypatch
):
    monkeypatch.setattr(strategy, "GIVE_UP_AFTER", 70)
    episode = play(environment=TINIES, games=["hopeless"]).find("hopeless")
    assert episode.steps == 70
    assert "no new level in 70 actions" in episode.ending.detail
    assert_fresh_instances_decide_as_logged(records_of(tmp_path / "run", episode.stream), every=9)


def test_the_seed_changes_the_play(play):
    config = {"environment": TINIES, "games": ["slider"], "limits": {"max_actions": 10}}
    runs = [play(f"run{index}", seed=seed, **config) for index, seed in enumerate((1, 1, 2))]
    first, again, other = ([step.action for step in run.find("slider").timeline] for run in runs)
    assert first == again != other


def test_it_plays_on_with_the_planner_switched_off(play):
    episode = play(games=["maze"], planner=False, limits={"max_actions": 30}).find("maze")
    assert (episode.steps, episode.searches) == (30, [])
