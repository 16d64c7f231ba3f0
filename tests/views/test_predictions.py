"""A reply says truly who predicted a step, and what was no fault of the player's program."""

import pytest

from arc_agent.text.backtests import backtest
from arc_agent.tools.read_history import told_steps
from events.backtests import Backtest, Check, Mismatch, TwoOutcomes
from events.episode import Episode
from events.folds.commits import Queue
from events.types import ActionsCommitted, RuleCheck, StepJudged
from tests.episodes.told import readings, reply
from tests.kit.worlds import history
from tests.support.scripted import code, commit
from tests.views.rooms import WORLD

WRONG = Mismatch(step=2, causes=("a cause",))
PROGRAM, RULES = {"check": Check(checked=True, share=1)}, {"rules": RuleCheck(predicted=True)}
HANDED = {"check": Check(checked=True, share=1, by_learned=True)}
RULES_MISSED = "a misprediction of the learned rules.", " [missed by the learned rules]"


def judged(*verdicts):
    episode = Episode("any", timeline=history(("4", 1), ("4", 2)))
    episode.verdicts = {n: StepJudged(step=n, **given) for n, given in enumerate(verdicts, 1)}
    return episode


@pytest.mark.parametrize(
    ("verdicts", "ending"),
    [
        ((PROGRAM, PROGRAM), ", as predicted."),
        ((RULES, RULES), ", as predicted by the learned rules."),
        ((PROGRAM, HANDED), ", as predicted (1 by the learned rules)."),
        (({"rules": RuleCheck()}, RULES), "."),
    ],
)
def test_the_headline_credits_only_who_predicted(verdicts, ending):
    text = reply(judged(*verdicts), Queue(ActionsCommitted(actions=("4", "4")), 1, used=2)).text
    assert text.splitlines()[0] == f"Ran 2 of 2{ending}"


@pytest.mark.parametrize(
    ("verdict", "why", "mark"),
    [
        ({"check": Check(checked=True, mismatch=WRONG)}, "a misprediction.", " [missed]"),
        ({"rules": RuleCheck(predicted=True, mismatch=WRONG)}, *RULES_MISSED),
        ({"check": Check(by_learned=True, mended=True, mismatch=WRONG)}, *RULES_MISSED),
    ],
)
def test_a_miss_is_laid_to_who_made_it(verdict, why, mark):
    episode = judged(RULES, verdict | {"stop": "miss"})
    text = reply(episode, Queue(ActionsCommitted(actions=("4",) * 3), 1, 2, "miss")).text
    assert text.startswith(f"Ran 2 of 3; stopped: {why}")
    assert "Miss at #2 [4], level 1: a cause." in text
    assert told_steps(episode, readings(episode)).endswith(mark)


def test_a_backtest_tells_chance_and_what_was_left_open():
    report = Backtest(
        **{"checked": 3, "exact": 3, "claimed": 1, "by_chance": 2, "by_learned": 1},
        **{"unknown_steps": (4, 5, 6), "mended_steps": (7,)},
        two_outcomes=(TwoOutcomes(steps=(1, 3), action="2"),),
    )
    lines = backtest(Episode("any", world=WORLD), report).splitlines()
    assert "3 of 3 steps exact (1 by the learned rules, 2 as one of several)" in lines[0]
    assert lines[0].endswith("but it must predict half of the steps.")
    assert lines[1].endswith("no misses: 4-6.") and lines[2].endswith("learned from: 7.")
    assert "two outcomes: #1 and #3 [right]. Either the game is random" in lines[3]


def test_a_wrong_reward_and_a_wrong_message_are_told_with_no_crop(script):
    source = (
        "USE_BOARD = True\ndef step(b, action): return b\n"
        "def reward(b, action, after): return 3\ndef message(b, action, after): return 'no'"
    )
    _, (_, answer) = script(commit("poke:1,1"), code(source))
    (line,) = [line for line in answer.text.splitlines() if line.startswith("Miss at #1 [poke")]
    assert "reward" in line and "message" in line and " | " not in answer.text
