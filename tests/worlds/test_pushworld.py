"""PushWorld's rules, its folders of puzzles, and its runs."""

import os
from pathlib import Path

import pytest

import arc_schema
from arc_common.errors import BadInput
from arc_games.catalogue import local_games
from arc_games.pushworld.rules import Puzzle
from tests.kit.puzzles import TOOL, lines, playback, write_puzzle

PUSHWORLD = {"environment": "pushworld", "games_dir": "puzzles"}
BENCHMARK = os.environ.get("PUSHWORLD_PUZZLES")


def games(*names, folder="puzzles"):
    return {name: source.info for name, source in local_games(folder, "pushworld", names).items()}


@pytest.mark.parametrize(
    ("text", "moves", "movers"),
    [
        ("A M0 M1 G1", "R", {"A", "M0", "M1"}),
        ("A M0 M1 W G1", "R", set()),
        ("G1 A M1", "R", set()),
        ("A AW M1 G1", "R", set()),
        ("A M1 AW G1", "R", {"A", "M1"}),
        ("M1 A . G1", "R", {"A"}),
        ("A M1 . G1\n. M1 W G1", "R", set()),
        ("A M0 . .\nA M1 G1 .", "R", {"A", "M0", "M1"}),
        ("A M0 M0 M0 .\n. M0 M1 M0 G1", "R", {"A", "M0", "M1"}),
        ("A .\nM1 .\nG1 .", "D", {"A", "M1"}),
    ],
)
def test_what_a_push_moves(text, moves, movers):
    puzzle = Puzzle.read(text)
    after = puzzle.moved(puzzle.start, moves)
    assert {name for name in after if after[name] != puzzle.start[name]} == movers


def test_a_puzzle_is_shown_played_reset_and_scored_against_its_plan(play):
    write_puzzle(plan="R")
    model = playback("Long Arm", ["down", "reset", "up", "right"])
    episode = play(**PUSHWORLD, model=model).find("Long_Arm")
    assert lines(episode, 0) == lines(episode, 2) == ["#######", "#@aab1#", "#.....#", "#######"]
    assert lines(episode, 4)[1] == "#.@aaB#"
    assert (episode.game.baselines, episode.world.metric, episode.won) == ((1,), "rhae", True)
    assert arc_schema.score("run").score == pytest.approx(100 / 16)
    assert arc_schema.replay("run").replayed == ["Long_Arm@1"]


def test_a_list_of_puzzles_is_one_game_in_which_a_letter_keeps_its_colour(play):
    write_puzzle("first", plan="R")
    write_puzzle("second", "A M1 . G1\n. M2 G2 M3\n. . . .", plan="RRLLDR")
    Path("puzzles/both.levels").write_text("first.pwp\n\nsecond.pwp\n")
    actions = ["right", "down", "reset", "right", "right", "left", "left", "down", "right"]
    episode = play(**PUSHWORLD, model=playback("both", actions)).find("both")
    assert lines(episode, 0)[1] == "#@aab1#"
    second = ["######", "#@b.1#", "#.c2a#", "#....#", "######"]
    assert lines(episode, 1) == lines(episode, 3) == second
    assert (episode.game.baselines, episode.now.win_levels, episode.won) == ((1, 6), 2, True)
    assert arc_schema.score("run").score == pytest.approx(100 * (1 + 2 * (6 / 8) ** 2) / 3)


@pytest.mark.parametrize(("text", "complaint"), [("", "must name 1 to"), ("lost.pwp", "lost.pwp")])
def test_a_list_must_name_puzzles_that_exist(text, complaint):
    write_puzzle()
    Path("puzzles/bad.levels").write_text(text)
    with pytest.raises(BadInput, match=complaint):
        games("bad")


def test_plans_are_found_in_the_repositorys_layout_and_else_the_metric_is_success():
    write_puzzle("one", plan="DUR", folder="puzzles/level1", plans="solutions/level1")
    write_puzzle("two", folder="puzzles/level1")
    for folder in (".", "puzzles", "puzzles/level1"):
        found = [(game.baselines, game.world.metric) for game in games(folder=folder).values()]
        assert found == [((3,), "rhae"), ((), "success")]


@pytest.mark.parametrize(
    ("text", "plan", "complaint"),
    [
        ("", None, "needs an agent"),
        ("A M1 G1\n. .", None, "row 2 has 2 cells"),
        ("A M1 G2", None, "a goal for M2"),
        ("A M1 G1 X", None, "'X', which is no part"),
        ("A M1 G1" + " ." * 300, None, "254 rows and columns"),
        (TOOL, "L", "does not solve it"),
        (TOOL, "right", "plan: String should match"),
        (TOOL, "[R", "not YAML"),
    ],
)
def test_a_bad_puzzle_is_left_out_or_refused_when_named(text, plan, complaint):
    write_puzzle("good")
    write_puzzle("bad", text, plan)
    assert list(games()) == ["good"]
    with pytest.raises(BadInput, match=rf"bad\.\w+: .*{complaint}"):
        games("bad")


def test_the_folder_must_hold_puzzles_with_ids_of_their_own():
    with pytest.raises(BadInput, match="--games-dir: `git clone"):
        games(folder=None)
    with pytest.raises(BadInput, match=r"no \.pwp file"):
        games()
    write_puzzle("a b")
    write_puzzle("a_b", folder="puzzles/more")
    with pytest.raises(BadInput, match="two games with one id"):
        games()


def test_a_puzzle_saved_on_windows_is_the_same_puzzle():
    write_puzzle()
    before = games()
    saved = "\ufeff" + TOOL.lower().replace("  ", "\t").replace("\n", "\r\n") + "\r\n"
    Path("puzzles/Long Arm.pwp").write_bytes(saved.encode())
    assert games() == before


def test_resume_and_fork_go_on_unless_the_puzzle_has_changed(without_ray):
    write_puzzle()
    model = playback("Long_Arm", ["down", "up", "right"])
    arc_schema.run("run", **PUSHWORLD, model=model, max_actions=1)
    assert arc_schema.fork("run", "Long", 1, "fork", max_actions=9).games[0].ending == "won"
    write_puzzle(text=TOOL + ". . . . .\n")
    assert "has changed" in arc_schema.replay("run").problems[0]
    with pytest.raises(BadInput, match="has changed"):
        arc_schema.resume("run", max_actions=9)
    write_puzzle(folder="moved")
    assert arc_schema.replay("run", games_dir="moved").replayed
    assert arc_schema.resume("run", games_dir="moved", max_actions=9).games[0].ending == "won"


def test_a_run_file_with_an_action_that_the_world_lacks_is_refused(play):
    write_puzzle()
    for wrong in (5, "ACTION1", "jump"):
        with pytest.raises(BadInput, match=r'actions\.1: .* write "left", "right"'):
            play(**PUSHWORLD, model=playback("Long_Arm", ["up", wrong]))
    assert not Path("run").exists()


@pytest.mark.skipif(not BENCHMARK, reason="PUSHWORLD_PUZZLES does not name benchmark/puzzles")
def test_every_human_plan_of_the_benchmark_solves_its_puzzle():
    assert sum(bool(game.baselines) for game in games(folder=BENCHMARK).values()) == 223
