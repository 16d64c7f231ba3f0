"""World models that leave a step unknown, leave it to chance, or hand it to the learned rules."""

import pytest

from events.backtests import Backtest
from events.worlds import ARC
from tests.kit.worlds import all_actions, played
from tests.worldmodel.text_worlds import WALK, WORLD, backtested, causes, timeline
from worldmodel.backtest import Backtester
from worldmodel.board.rules import UntriedContact, draft
from worldmodel.faults import ContractError
from worldmodel.host.history import decoded
from worldmodel.host.results import read_result
from worldmodel.loading import Program

HOPS = WALK.replace("    at,", "    if action.name == 'hop':\n        return UNKNOWN\n    at,")
HANDS = "USE_BOARD = True\ndef step(b, action):\n    return learned(b, action)\n"
ICE = timeline("@...", ("east", ".@.."), ("west", "@..."), ("east", "@..."), ("east", ".@.."))


def report(backtester):
    return read_result(Backtest, backtester.report())


def walk(row, *names, stops="#"):
    """The steps of a walker along one row."""
    moves, at, row = [], row.index("@"), row.replace("@", ".")
    first = f"{row[:at]}@{row[at + 1 :]}"
    for name in names:
        to = at + {"east": 1, "west": -1}[name]
        at = at if row[to] in stops else to
        moves.append((name, f"{row[:at]}@{row[at + 1 :]}"))
    return [first, *moves]


def test_an_unknown_step_is_no_miss_and_no_claim_and_the_state_is_read_afresh():
    steps = timeline("@....", ("east", ".@..."), ("hop", "...@."), ("east", "....@"))
    found = report(backtested(HOPS, steps))
    assert (found.certified, found.checked, found.unknown_steps, found.wrong) == (True, 2, (2,), ())
    assert backtested(HOPS, steps[:3]).verdict == {"unknown": "The outcome is not known."}


def test_a_model_that_mostly_does_not_know_is_not_certified():
    steps = timeline("@...", ("hop", "..@."), ("hop", "@..."), ("east", ".@.."))
    assert report(backtested(HOPS, steps[:3])).untested
    found = report(backtested(HOPS, steps))
    assert (found.certified, found.mostly_unknown, found.wrong) == (False, True, ())


def test_an_unknown_step_keeps_what_no_frame_shows():
    source = """\
USE_BOARD = True
def ground(b, level):
    return b.keep(home=b.find("@")).set(hops=0)
def step(b, action):
    if action.name == "hop":
        return UNKNOWN.set(hops=b.hops + 1)
    return b.move(b.find("@"), MOVES[action.id])
"""
    steps = timeline("@$..?", ("east", ".@..?"), ("hop", ".@.?."), ("hop", ".@?.."))
    state = backtested(source, steps).survivors[0].state
    assert (state.hops, state.home, state.start.find("?")) == (2, (0, 0), (4, 0))
    assert (state.under((1, 0)), state.find("?")) == ("$", (2, 0))


def test_what_an_unknown_step_covered_is_a_guess_that_is_no_miss():
    steps = timeline("@....$..", ("east", ".@...$.."), ("hop", ".....@.."), ("east", "......@."))
    assert backtested(HOPS, steps[:3]).survivors[0].state.under((5, 0)) == "$"
    assert backtested(HOPS, steps).certified


def test_a_backtest_tells_that_one_state_and_action_gave_two_outcomes():
    (pair,) = report(backtested(WALK, ICE)).two_outcomes
    assert (pair.steps, pair.action) == ((1, 3), WORLD.read("east"))
    assert backtested(WALK, ICE[:4]).verdict["two_outcomes"]["steps"] == [1, 3]


def test_an_outcome_that_is_left_to_chance_is_checked():
    source = WALK.replace("b.move(at, way)", "one_of(b, b.move(at, way))")
    found = report(backtested(source, ICE))
    assert (found.certified, found.by_chance, found.two_outcomes) == (True, 4, ())
    assert backtested(source, ICE).verdict["claimed"] == 0
    (cause, *_) = causes(backtested(source, timeline("@...", ("east", "..@."))))
    assert cause.startswith("none of the 2 outcomes happened")


def test_chance_among_equal_states_is_certain():
    source = WALK.replace("b.move(at, way)", "one_of(b.move(at, way) for _ in range(3))")
    assert report(backtested(source, ICE[:3])).by_chance == 0


@pytest.mark.parametrize("game", ["maze-v1", "push-v1"])
def test_learned_rules_are_credited_only_with_what_they_foretold(game):
    steps = played(game, all_actions(game))
    backtester = backtested(HANDS, steps, ARC)
    found = report(backtester)
    assert (found.wrong, found.certified, found.has_goal) == ((), True, True)
    # The first step can follow from no earlier one, though the last rules explain it.
    assert found.unknown_steps[0] == 1 and found.by_learned == found.exact
    assert backtested(draft(backtester.learner.rules), steps, ARC).exact > found.exact


def test_a_miss_of_the_learned_rules_is_a_live_miss_that_does_not_count_against_the_model():
    first, *moves = walk("#@........#", *["east"] * 6)
    backtester = backtested(HANDS, timeline(first, *moves, ("east", moves[-1][1])))
    assert backtester.verdict["mended"] and backtester.verdict["mismatch"]["step"] == 7
    assert (report(backtester).mended_steps, report(backtester).wrong) == ((7,), ())
    assert backtester.survivors[0].state.find("@") == (7, 0)


def test_a_models_own_mistake_is_not_put_down_to_the_learned_rules():
    source = HANDS.replace("action)\n", "action).put((0, 0), '$')\n")
    found = report(backtested(source, timeline(*walk("#@........#", *["east"] * 6))))
    assert found.wrong and not found.mended_steps and not found.errors


def test_a_search_is_told_why_the_learned_rules_abstain():
    rival = backtested(HANDS, timeline(*walk("#@.......$#", *["east"] * 7))).survivors[0]
    assert rival.model.step(rival.state, WORLD.read("east")) == UntriedContact("@", "$")


def test_rules_are_learned_once_for_all_edits_and_only_if_a_model_uses_them():
    kept, steps = {}, timeline(*walk("#@........#", *["east"] * 6))
    assert Program(WALK + "learned = {}\nlearned.clear()", WORLD, kept).past_rules is None
    reports = []
    for source in (HANDS, HANDS + "# Edited."):
        backtester = Backtester(Program(source, WORLD, kept))
        for step in steps:
            backtester.advance(decoded(step))
        reports.append(backtester.report())
    assert reports[0] == reports[1] and [rules.reader.steps for rules in kept.values()] == [7]


def test_learned_needs_the_board():
    with pytest.raises(ContractError, match="USE_BOARD"):
        Program(HANDS.removeprefix("USE_BOARD = True"))
