"""builtin through the real loop."""

import pytest

from arc_agent.players.builtin import strategy
from tests.builtin.decisions import assert_fresh_instances_decide_as_logged, records_of
from tests.kit.puzzles import write_puzzle

DISGUISED, TINIES = "tests.builtin.worlds:Disguised", "tests.builtin.worlds:Tinies"
LIMITS = {"max_actions": 400}
ROOM = """\
 A  .  .  .  .
 .  M1 .  .  .
 .  .  .  G1 .
 .  .  .  .  .
"""


@pytest.mark.parametrize("game", ["maze", "push", "flip"])
@pytest.mark.slow
def test_it_wins_in_disguise_with_checked_queues_and_no_program(play, game):
    episode = play(environment=DISGUISED, games=[game], limits=LIMITS).find(game)
    assert episode.won and episode.source is None and not episode.offers
    assert max(episode.commit_sizes.values()) > 1
    assert any(verdict.predicted_by == "rules" for verdict in episode.verdicts.values())


@pytest.mark.parametrize("gate", ["certified", "checked"])
@pytest.mark.slow
def test_it_plays_a_plan_step_by_step_where_a_queue_needs_a_program(play, tmp_path, gate):
    episode = play(games=["push"], gate=gate, limits={"max_actions": 60}).find("push")
    assert episode.level == 2 and set(episode.commit_sizes.values()) == {1}
    assert_fresh_instances_decide_as_logged(records_of(tmp_path / "run", episode.stream), every=6)


def test_it_wins_a_world_of_text(play):
    write_puzzle("Room", ROOM)
    episode = play(environment="pushworld", games_dir="puzzles", limits=LIMITS).find("Room")
    assert episode.won


def test_it_wins_a_world_whose_grid_changes_shape_and_has_many_symbols(play):
    assert play(environment="tests.builtin.worlds:Corridors", limits=LIMITS).find("corridor").won


def test_it_plays_the_example_world_to_its_end(play):
    episode = play(environment="examples.own_world:Ledges", limits=LIMITS).find("ledge")
    assert episode.ending.cause in ("won", "lost") and not episode.refusals


@pytest.mark.parametrize("game", ["field", "slider"])
@pytest.mark.slow
def test_it_explores_its_way_through_a_game_that_has_no_tiles(play, game):
    episode = play(environment=TINIES, games=[game], limits=LIMITS).find(game)
    assert episode.won


@pytest.mark.slow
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


def test_it_only_explores_with_the_planner_switched_off(play):
    episode = play(games=["maze"], planner=False, limits={"max_actions": 30}).find("maze")
    assert episode.steps == episode.deliberations == 30
