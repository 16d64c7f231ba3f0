"""Sandboxes that work on the learned rules, or on a program that uses them."""

from pathlib import Path

import pytest

import arc_schema
from events.frames import decode_frames
from events.values import GameInfo, Policy
from tests.kit.puzzles import playback
from tests.kit.worlds import MAZE, played
from tests.worldmodel.test_abstaining import HANDS, HOPS, walk
from tests.worldmodel.text_worlds import WALK, WORLD, timeline

THERE_AND_BACK = timeline(*walk("#@........#", *["east"] * 5, *["west"] * 5))


@pytest.fixture
def in_text_world(sandboxed):
    def make(source, steps, gate="learned"):
        made = sandboxed(source or "", steps)
        made.episode.policy, made.episode.game = (
            Policy(gate=gate),
            GameInfo(game_id="", world=WORLD),
        )
        return made

    return make


def test_with_no_program_a_search_and_a_script_work_on_the_learned_rules(in_text_world):
    rules = in_text_world(None, THERE_AND_BACK)
    assert rules.search(goal="state[4, 0] == '@'", workers=1).plan == (WORLD.read("east"),) * 3
    shown = rules.python("print(simulate(['east', 'east', 'sing'])[-1].find('@'))").output
    assert shown.startswith("simulate: stopped at action 3. It is not known yet")
    assert shown.endswith("[3,0]\n")
    stored = rules.python("store_plan(['east', 'sing']); store_plan(['east', 'west'])").plans
    assert [plan.forecast for plan in stored] == [
        "has an unknown outcome at move 2 of the plan",
        "ends where it began",
    ]


def test_a_script_follows_the_learned_rules_as_steps_and_programs_come_and_go(in_text_world):
    steps = timeline(*walk("#@........#", *["east"] * 7))
    rules, where = in_text_world(None, steps[:6]), "kept = state.find('@'); kept"
    assert rules.python(where).output == "[6,0]\n"
    for source, step, expected in ((WALK, steps[6], "[7,0]\n"), ("", steps[7], "[8,0]\n")):
        rules.episode.source, rules.episode.revision = source, rules.episode.revision + 1
        rules.episode.timeline.append(step)
        assert rules.python(where).output == expected


def test_under_another_gate_there_are_no_learned_rules(in_text_world):
    assert (
        in_text_world(None, THERE_AND_BACK, "certified").python("model is None").output == "True\n"
    )


def test_a_script_sees_glyphs_and_so_does_a_models_top_level(in_text_world):
    steps = timeline("@.", ("east", "!@"))
    model = in_text_world(WALK + "BANG = GLYPHS.index('!')", steps)
    script = "print(model.BANG, lines(grid), show(grid)[-2:], read_board()[0, 0])"
    assert model.python(script).output == "6 ['!@'] !@ !\n"


def test_a_live_step_that_is_unknown_is_not_checked_and_a_plan_may_lead_up_to_one(in_text_world):
    steps = timeline("@....", ("east", ".@..."), ("hop", "...@."))
    rest = map(WORLD.read, ("east", "hop"))
    check = in_text_world(HOPS, steps[:2], "open").check(steps[2], rest)
    assert (check.checked, check.mismatch, check.plan_holds) == (False, None, True)
    assert check.unknown and check.certified


def test_a_peek_at_an_unknown_step_claims_nothing(in_text_world):
    shown = in_text_world(HOPS, timeline("@..", ("hop", "..@"))).peek(1)
    assert shown.text.endswith("..@") and decode_frames(shown.predicted).tolist() == [[[-1] * 3]]


def test_the_commands_take_a_model_that_hands_its_steps_to_the_learned_rules(play):
    actions = [*MAZE[0], *MAZE[1]]
    play(model=playback("maze-v1", actions), games=["maze"])
    Path("model.py").write_text(HANDS)
    report = arc_schema.backtest("model.py", "run:maze", unseen=20)
    assert report.wrong == () and report.by_learned == report.exact > 0
    assert report.unseen.checked + report.unseen.unknown == 20
    at = len(actions) - 3
    plan = arc_schema.plan("model.py", "run:maze", at=at, workers=1).plan
    assert played("maze-v1", [*actions[:at], *map(str, plan)])[-1].level == 2
