"""A world that describes itself is played through the same loop as ARC's games."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arc_schema
from arc_games.observations import Observer
from events.actions import RESET, Action
from events.frames import decode_frames, encode_frames
from events.worlds import ARC, Symbol, World

LEDGES = "examples.own_world:Ledges"


def played(play, *actions):
    Path("plan.json").write_text(json.dumps({"game_id": "ledge", "actions": actions}))
    return play(environment=LEDGES, model="playback:plan.json").find("ledge")


def test_text_messages_and_rewards_are_logged_and_replay(play):
    episode = played(play, 1, 2, 2, 2, 2)
    glyphs = np.array(list(episode.world.glyphs))
    assert ["".join(row) for row in glyphs[episode.grid_at(1)]] == ["~.@...$.", "########"]
    assert [step.reward for step in episode.timeline] == [0, 1, 0, 0, 0, 1]
    assert (episode.now.message, episode.level, episode.ending.cause) == ("0 left", 1, "won")
    assert arc_schema.replay("run").replayed


def test_where_there_is_no_reset_a_loss_ends_the_episode(play):
    episode = played(play, 0, 1, 1, 1, 2)
    assert (episode.steps, episode.ending.reason, episode.ending.cause) == (3, "lost", "lost")


@given(st.integers(1, 256), st.integers(1, 256), st.sampled_from([16, 256]))
def test_a_grid_of_any_shape_survives_the_codec(height, width, symbols):
    for shape in ((2, height, width), (1, 64, 64)):
        frames = np.random.default_rng(height).integers(-1, symbols, shape)
        assert np.array_equal(decode_frames(encode_frames(frames)), frames)


def test_only_new_symbols_are_logged_and_a_grid_may_change_its_shape():
    observer = Observer(World(actions=("wait",), symbols=(Symbol("#"),)))
    first = observer.observed(0, RESET, arc_schema.Observation("#é\n#"))
    second = observer.observed(1, Action(1), arc_schema.Observation(["é# "]))
    assert (first.new_symbols, second.new_symbols) == ((Symbol(" "), Symbol("é")), None)
    assert (first.grid.tolist(), second.grid.tolist()) == ([[0, 2], [0, 1]], [[2, 0, 1]])
    with pytest.raises(ValueError, match="printable"):
        observer.observed(2, Action(1), arc_schema.Observation("\x1b[31m"))


def test_actions_are_read_by_name_or_id():
    world = World(actions=("up", "put"), positional=("put",))
    assert [world.read(text) for text in ("UP", "1", "put: 3,4")] == [(1, None, None)] * 2 + [
        (2, 3, 4)
    ]
    assert (world.written(Action(2, 3, 4)), ARC.written(ARC.read("action6:3,4"))) == (
        "put:3,4",
        "6:3,4",
    )
    with pytest.raises(ValueError, match=r'write "up", "put:x,y"$'):
        world.read("3")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"actions": ()}, "1 to 999 actions"),
        ({"actions": ("Up", "up")}, "a name of its own"),
        ({"actions": ("reset",)}, "a name of its own"),
        ({"positional": ("put",)}, "not an action"),
        ({"symbols": (Symbol("a"), Symbol("a"))}, "its own glyph"),
        ({"metric": "gems"}, "rhae, success, return"),
        ({"metric_range": (1, 0)}, "must rise"),
    ],
)
def test_a_description_that_cannot_hold_is_refused(fields, complaint):
    with pytest.raises(ValueError, match=complaint):
        World(**{"actions": ("up",)} | fields)
