"""Status bars, and frames that are lost or make no sense."""

import numpy as np
import pytest

from arc_agent.players.builtin.history import History
from arc_agent.players.builtin.strategy import Builtin
from events.actions import RESET, Action, parse_action
from events.episode import Episode
from events.frames import encode_frames
from events.types import FrameLost, FrameObserved
from events.worlds import ARC
from tests.builtin.worlds import Field
from worldmodel.contract import DecodedStep


def test_frames_that_differ_only_in_a_bar_are_one_state():
    game, history = Field(), History(ARC)
    history.append(DecodedStep(RESET, game.opening().frames, 0))
    for key in (4, 3) * 4:
        history.append(DecodedStep(Action(key), game.act(Action(key)).frames, 0))
    first, *_, moved, last = (history.without_bars(sight.grid, 0) for sight in history.sights)
    assert (first == last).all() and (first != moved).any()
    assert (history.sights[0].grid != history.sights[-1].grid).any()


@pytest.mark.parametrize("legal", [(1, 2, 3, 4), (6,), (5, 6, 7)])
@pytest.mark.parametrize("colours", [1, 16], ids=["blank", "noise"])
def test_it_finds_a_legal_action_whatever_it_is_shown(legal, colours):
    dice, builtin = np.random.default_rng(0), Builtin(ARC)
    episode, action = Episode("game@1"), RESET
    for step in range(16):
        outcome = {"step": step, "action": action, "level": step // 7, "legal": legal}
        outcome |= {"state": "NOT_FINISHED", "win_levels": 9}
        frames = encode_frames(np.kron(dice.integers(colours, size=(16, 16)), np.ones((4, 4))))
        lost = FrameLost(outcome="unknown", **outcome)
        episode.timeline.append(lost if step in (3, 7) else FrameObserved(frames=frames, **outcome))
        written = builtin.deliberate(episode).arguments["actions"][0]
        action = parse_action(written)
        assert action.id in legal or (action == Action(0) and not episode.reset_would_wipe)
