"""A draft is a world model that predicts as the learned rules do."""

import pytest

from events.actions import Action
from tests.kit.worlds import all_actions, decoded, played
from tests.learner.small_worlds import KEYS, Play, World
from tests.learner.test_hidden_state import BELL, Bell
from tests.learner.test_mechanics import ROOM, Icy, Pulling, Round, Steered, Switched
from worldmodel.backtest import Backtester
from worldmodel.board import BoardReader, adapter
from worldmodel.board.rules import UNKNOWN, Learner, Unknown, draft
from worldmodel.loading import Program


@pytest.mark.parametrize("game", ["maze-v1", "push-v1"])
def test_the_draft_of_a_bundled_game_is_exact_on_its_history(game):
    history = decoded(played(game, all_actions(game)))
    reader, learner = BoardReader(), Learner()
    for step in history:
        reader.see(step)
        learner.read(reader)
    source = draft(learner.rules)
    backtester = Backtester(Program(source))
    for step in history:
        backtester.advance(step)
    assert backtester.report()["mismatches"] == []
    assert backtester.certified
    assert len(source.splitlines()) < 140


@pytest.mark.parametrize(
    "world",
    [
        World("......", ".@bb.k", "..c...", "..cc.."),
        Switched("@.o...", "....+.", "-....+", "......"),
        Icy("@.~~..", "......", ".~~~~.", "......"),
        Steered(*ROOM),
        Bell(*BELL),
        Pulling("......", ".b@...", "......", "......"),
        Round(*ROOM),
    ],
    ids=lambda world: type(world).__name__,
)
def test_a_draft_answers_as_the_rules_do_at_every_stage(world):
    play = Play(world)
    for seed in range(12):
        rules, board = play.learner.rules, play.learner.board
        names = adapter.predefined() | {"UNKNOWN": UNKNOWN}
        exec(draft(rules), names)
        for action in map(Action, KEYS.values()):
            expected = rules.step(board, action)
            assert names["step"](board, action) == (
                UNKNOWN if isinstance(expected, Unknown) else expected
            )
        play.wander(1 + seed, seed)
