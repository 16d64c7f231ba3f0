import ast
import inspect
import random
import re
import subprocess
import sys
from collections import Counter
from importlib import resources
from itertools import combinations
from operator import ne
from statistics import median

import pytest
from arc_agi import Arcade, OperationMode
from arcengine import GameAction

from arc_games.catalogue import local_games
from arc_games.generator.design.games import design_game
from arc_games.generator.design.levels import build_world
from arc_games.generator.design.rule_sets import draw_rules
from arc_games.generator.design.shortcuts import decisions, is_solved_by_eye
from arc_games.generator.design.solving import Exploration, greed_wins
from arc_games.generator.design.tiers import TIERS
from arc_games.generator.folders import proved_source
from arc_games.generator.looks.shapes import draw_sprite
from arc_games.generator.rules import FOLDERS, rules_of
from arc_games.generator.runtime.board import Board
from arc_games.generator.runtime.session import Session
from arc_games.local import LocalGame
from arc_schema import generate
from events.actions import RESET, Action
from tests.kit.commands import environment
from tests.kit.generated import solutions_of, true_rules

RULES = [rule for folder in FOLDERS for rule in rules_of(folder)]


def files(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def shortest(world, most):
    """The fewest moves that win, by a search of the tests' own."""
    layer, seen = {world.start}, {world.start, None}
    for length in range(1, most + 1):
        following = set()
        for state in layer:
            for move in range(len(world.moves)):
                if (after := world.step(state, move)) and world.won():
                    return length
                following.add(after)
        layer = following - seen
        seen |= layer
    return None


@pytest.fixture(scope="module")
def hard():
    return design_game("hard", 1, 1)


def test_the_official_toolkit_loads_each_game_and_its_solution_wins(easy_games):
    arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir=str(easy_games))
    assert len(arcade.available_environments) == 3
    for info in arcade.available_environments:
        solutions = solutions_of(easy_games, info.game_id)
        assert [len(level) for level in solutions] == info.baseline_actions
        game = arcade.make(info.game_id)
        for cleared, level in enumerate(solutions, 1):
            for action in level:
                frame = game.step(GameAction.from_id(action.id), {"x": action.x, "y": action.y})
            assert frame.levels_completed == cleared
        assert frame.state.name == "WIN" and 5 <= len(solutions) <= 8


def test_a_game_has_a_reference_baseline_and_imports_nothing_of_ours(easy_games):
    for game in local_games(str(easy_games)).values():
        assert game.info.baseline_kind == "reference"
        nodes = list(ast.walk(ast.parse(game.code)))
        imported = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        imported += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
        packages = {name.partition(".")[0] for name in imported}
        assert packages - sys.stdlib_module_names == {"arcengine", "numpy"}


def test_any_rules_can_share_a_file():
    """A game's file joins modules, so a name that two of them define would be lost."""
    runtime = [m for name, m in sys.modules.items() if ".generator.runtime." in name]
    defined = Counter()
    for module in [*runtime, *map(inspect.getmodule, RULES)]:
        for node in ast.parse(inspect.getsource(module)).body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                defined[node.name] += 1
            elif isinstance(node, ast.Assign):
                defined.update(n.id for n in ast.walk(node.targets[0]) if isinstance(n, ast.Name))
    reserved = {"RULES", "GAME", "SESSION", "Action"}
    assert set(defined.values()) == {1} and reserved.isdisjoint(defined)


def test_the_prompts_name_no_rule():
    everyday = {"clear", "cover", "follow", "keys", "order", "paint", "reach"}
    names = {rule.name() for rule in RULES} - everyday
    prompts = [f for f in resources.files("arc_agent.prompts").iterdir() if f.name.endswith(".txt")]
    words = {word for file in prompts for word in re.findall(r"\w+", file.read_text().lower())}
    assert "grid" in words and not names & words


def test_another_process_writes_the_same_bytes(easy_games, tmp_path):
    code = "from arc_schema import generate; generate('again', count=2, seed=3, tier='easy')"
    subprocess.run([sys.executable, "-c", code], env=environment(), check=True)
    again = files(tmp_path / "again")
    assert len(again) == 6 and again.items() < files(easy_games).items()


@pytest.mark.parametrize(
    ("tier", "folders", "left_out", "twists", "distinct"),
    [("medium", ["board"], set(), 1, 540), ("hard", ["board", "hard_board"], {"spikes"}, 2, 580)],
)
def test_drawn_rules_are_varied_and_never_conflict(tier, folders, left_out, twists, distinct):
    dice = random.Random(0)
    drawn = [draw_rules("board", TIERS[tier], dice) for _ in range(600)]
    names = {rule.name() for folder in folders for rule in rules_of(folder)}
    assert {rule.name() for each in drawn for rule, _ in each.chosen} == names - left_out
    assert len({frozenset(rule for rule, _ in each.chosen) for each in drawn}) > distinct
    for each in drawn:
        taken = [what for rule, _ in each.chosen for what in rule.takes]
        assert len(taken) == len(set(taken))
        assert [len(each.of(part)) for part in ("control", "goal", "twist")] == [1, 1, twists]


def test_hard_levels_are_long_use_three_rules_and_defeat_greed(hard):
    levels = list(zip(hard.game["levels"], hard.solutions, hard.lessons, strict=True))
    for number, (level, solution, lesson) in enumerate(levels):
        world = build_world(hard.rules, level)
        assert shortest(world, len(solution)) == len(solution)
        if number >= len(levels) // 2:
            assert len(solution) >= 25 and len(lesson) >= 3
            assert not greed_wins(world, world.target, 5 * len(solution))


def test_the_later_hard_levels_have_many_states(hard):
    later = list(zip(hard.game["levels"], hard.solutions, strict=True))[len(hard.solutions) // 2 :]
    searches = [Exploration(build_world(hard.rules, lv), len(s), 10**5, 99) for lv, s in later]
    assert median(search.states for search in searches) > 1000


def test_most_hardened_levels_defeat_the_cheap_planners(hard):
    by_eye = [
        is_solved_by_eye(build_world(hard.rules, level), len(solution))
        for level, solution in zip(hard.game["levels"], hard.solutions, strict=True)
    ]
    assert by_eye[0] and sum(by_eye[2:]) < len(by_eye[2:]) / 2


@pytest.mark.parametrize(
    ("buttons", "count"), [("A" * 36, 1), ("AAABBBA", 3), ("ABC" * 5, 3), ("ABCACB", 6)]
)
def test_repeating_buttons_is_no_decision(buttons, count):
    assert decisions(list(map(ord, buttons))) == count


def test_sprites_differ_by_as_many_pixels_as_are_asked_for():
    dice, used = random.Random(0), set()
    sprites = ["".join(draw_sprite("floor", 5, used, 8, dice)[0]) for _ in range(6)]
    assert min(sum(map(ne, *pair)) for pair in combinations(sprites, 2)) >= 8


def test_a_second_twist_ends_a_hard_game(hard):
    twist = hard.rules.of("twist")[1].name()
    assert [twist in lesson for lesson in hard.lessons].index(True) == len(hard.lessons) - 1
    level, solution = hard.game["levels"][-1], hard.solutions[-1]
    session = Session(Board, hard.rules.chosen, hard.game)
    session.worlds[-1] = Board(hard.rules.chosen, level, hard.game["look"], without=twist)
    position = session.begin(len(hard.lessons) - 1)
    for action in solution:
        position = session.act(position, *action)
    assert not position.won


def test_each_level_adds_one_rule_at_most_and_the_twist_comes_late(hard):
    known = set(hard.lessons[0])
    for lesson in hard.lessons[1:]:
        assert len(set(lesson) - known) <= 1
        known |= set(lesson)
    twist = hard.rules.of("twist")[0].name()
    first = [twist in lesson for lesson in hard.lessons].index(True)
    lengths = [
        shortest(build_world(hard.rules, level, twist), len(solution)) == len(solution)
        for level, solution in zip(hard.game["levels"][: first + 1], hard.solutions, strict=False)
    ]
    assert first >= 3 and lengths == [True] * first + [False]


def test_the_engine_and_the_true_rules_agree_under_random_play(easy_games, hard):
    dice, losses = random.Random(0), 0
    for game in [*local_games(str(easy_games)).values(), proved_source(hard)]:
        rules, play = true_rules(game), LocalGame(game)
        state = rules["ground"](None, 0)
        for _ in range(250):
            stray = [Action(5), Action(6, dice.randrange(64), dice.randrange(64)), Action(7)]
            action = RESET if state.lost else dice.choice(rules["actions"](state) + stray)
            step, losses = play.act(action), losses + state.lost
            if step.state == "WIN":
                break
            state = rules["step"](state, action)
            if action == RESET or state.won:
                state = rules["ground"](None, step.level)
            assert (state.level, state.lost) == (step.level, step.state == "GAME_OVER")
            assert (rules["render"](state) == step.grid).all()
    assert losses


def test_undo_takes_back_a_move_but_not_its_cost(hard):
    session = true_rules(proved_source(hard))["SESSION"]
    session.game["undo"] = True
    start = session.begin(0)
    moved = session.act(start, *hard.solutions[0][0])
    assert moved.state != start.state
    assert session.act(moved, 7, None, None) == start._replace(spent=2)


def test_the_command_shows_its_progress_and_fills_an_empty_folder(cli, tmp_path):
    (tmp_path / "new games").mkdir()
    status, out, err = cli(
        "generate", "-o", "new games", "--count", 1, "--tier", "easy", "--seed", 3
    )
    assert status == 0 and "run --games-dir 'new games'" in out
    assert err.split() == ["1/1", *local_games("new games")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "new", "--count", 0], "count must be from 1"),
        (["-o", "new", "--count", 10**9], "count must be from 1"),
        (["-o", "new", "--tier", "brutal"], "unknown tier 'brutal'"),
        (["-o", "used"], "already holds files, such as notes.txt"),
        (["-o", "used/notes.txt"], "is a file"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(cli, tmp_path, arguments, cause):
    (tmp_path / "used").mkdir()
    (tmp_path / "used/notes.txt").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    status, _, err = cli("generate", *arguments)
    assert (status, err.count("\n")) == (2, 1) and cause in err
    assert sorted(tmp_path.rglob("*")) == before and files(tmp_path) == {"used/notes.txt": b"mine"}


def test_an_interruption_leaves_nothing(tmp_path):
    def interrupt(game):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate("games", seed=3, tier="easy", on_game=interrupt)
    assert not list(tmp_path.iterdir())
