"""What a player reads in a world that is not ARC's."""

import io

import numpy as np
from PIL import Image

from arc_agent.text import grids
from events.worlds import Symbol, World
from tests.episodes.told import opening
from tests.support.scripted import code, commit
from tests.views.rooms import SHOUT, WORLD, room

STILL = """
USE_BOARD = True
def step(b, action):
    return b
"""


def inspect(**arguments):
    return "inspect", arguments


def history(**arguments):
    return "read_history", arguments


def step_lines(answer):
    return [line for line in answer.text.splitlines() if line.startswith("#")]


def test_a_step_a_new_room_a_reward_and_a_return_to_a_room(script):
    calls = commit("right"), commit("right"), commit("right*2"), commit("left*3")
    episode, (step, entered, paid, back) = script(*calls, world_model=False)
    assert (
        step.text
        == "Ran 1 of 1.\n#1 [right] '@' moved right 1 to (11,1)\nStep 1. Return so far: 0."
    )
    assert step_lines(entered) == [
        "#2 [right] the view changed to scene 2 (new), now 12×41 and not 12×40; "
        "message changed in 'room 1'"
    ]
    assert "\n1     @.$.........\n" in entered.text and "Symbols: '$' coin.\n" in entered.text
    assert step_lines(paid)[1].endswith("onto '$'; reward 2.5; no longer legal: wait")
    assert paid.text.endswith("Return so far: 2.5.") and "coin" not in paid.text
    assert "to scene 1 (first seen at #0)" in back.text
    assert not any(answer.image for answer in (step, entered, paid, back))

    opened, told = opening(episode)
    assert WORLD.prompt in opened.system and "cavern" not in (opened.system + told.text).lower()
    assert "Legal actions: left, right, shout, poke.\nMessage: 'find the coin; room 0'" in told.text
    assert told.text.endswith("Symbols: '#' rock; '$' coin.") and not told.image


def test_a_message_stays_text_and_a_time_limit_is_no_loss(script):
    calls = commit("shout"), inspect(), commit("wait", "left")
    _, (shouted, frame, ended) = script(*calls, world_model=False)
    for answer in (shouted, frame):
        assert repr(SHOUT) in answer.text and "\x1b" not in answer.text
    assert ended.text.startswith("Ran 1 of 2; stopped: the time limit.")
    assert 'no loss: commit "RESET" to restart' in ended.text and "GAME OVER" not in ended.text


def test_a_room_is_found_again_by_its_scene_a_glyph_a_message_or_a_reward(script):
    _, (_, scenes, with_coin, coin, message, paid, fined, none, bad, frame) = script(
        commit("right*16", "poke:3,3", "left*16"),
        history(scenes=True),
        history(scenes=True, glyph="$"),
        history(glyph="$"),
        history(message="ROOM 2"),
        history(reward=0),
        history(reward=-1),
        history(glyph="Z"),
        history(glyph="coin"),
        inspect(step=14),
        world_model=False,
    )
    assert [line.partition(", glyphs")[0] for line in scenes.text.splitlines()] == [
        "scene 1: first #0, last #33, visits 2",
        "scene 2: first #2 [right], last #31, visits 2",
        "scene 3: first #14 [right], last #19, visits 1",
    ]
    assert with_coin.text == scenes.text.splitlines()[1]
    assert [line[-18:] for line in step_lines(coin)] == [f"[{n} of '$' in view]" for n in (1, 0)]
    found = [[line.split()[0] for line in step_lines(a)] for a in (coin, message, paid, fined)]
    assert found == [["#2", "#4"], ["#14"], ["#4"], ["#17"]] and "[poke:3,3]" in fined.text
    assert none.text.startswith("No such steps") and bad.is_error
    assert f"\n0     {''.join(room(2)[0])}\n" in frame.text


def test_every_view_of_inspect_takes_a_change_of_shape(script):
    views = {
        "hex": "1     @.$",
        "board": "1     @.$",
        "tiles": "all #",
        "objects": "'$', 1×1: (2,1)",
        "diff": "the grid is 12×41, and not 12×40",
        "animation": "frame 0: the view changed",
        "image": "as an image",
    }
    looks = [inspect(view=view, tile=[1, 0, 0]) for view in views]
    _, (_, *answers, outside) = script(
        commit("right*2"), *looks, inspect(crop=[12, 0, 1, 1]), world_model=False
    )
    for answer, expected in zip(answers, views.values(), strict=True):
        assert expected in answer.text and not answer.is_error
    assert outside.is_error and "12×41" in outside.text


def test_a_miss_is_shown_in_glyphs_and_what_a_program_leaves_open_is_no_miss(script):
    open_ended = STILL.replace("return b", "return UNKNOWN")
    _, (_, missed, backtest) = script(code(STILL), commit("left"), code(open_ended))
    assert "Miss at #1 [left]: " in missed.text and "..@. | ..@. | .@.." in missed.text
    assert "Steps left unknown, which are no misses: 1." in backtest.text


def test_an_image_has_the_worlds_colours_and_one_for_each_symbol_without():
    symbols = [Symbol("a", "#123456"), *(Symbol(chr(0x100 + n)) for n in range(255))]
    grid = np.arange(256, dtype=np.int16).reshape(8, 32)
    image = Image.open(io.BytesIO(grids.png(grid, World(("go",), symbols=symbols)))).convert("RGB")
    assert image.size == (512, 128) and image.getpixel((0, 0)) == (0x12, 0x34, 0x56)
    assert len(image.getcolors()) == 256
