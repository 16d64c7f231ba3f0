"""Worlds other than ARC's: their grids, names, signals, endings and metrics."""

import json
import re
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from arc_schema.viewer.documents import Documents
from configs.schema import Config
from events import types as e
from events.actions import RESET, Action
from events.backtests import Check, Mismatch
from events.frames import encode_frames
from events.values import GameInfo
from events.worlds import Symbol, World
from tests.comparing.experiments import plan
from tests.formats import logs
from tests.formats.logs import MARKUP, STREAM
from tests.kit import runs
from tests.support.scripted import SCRIPTED, commit, write_calls
from tests.viewer.pages import BOARD, colour, column, position_of, shows_step

RED, GREEN = "#C00000", "#00A000"
# Two of these names are also those of an array's methods.
WORLD = World(
    actions=("push", "fill", "mark"),
    positional=("mark",),
    symbols=(Symbol(".", GREEN), Symbol("@", RED, "you")),
    metric="return",
)
ROOMS = GameInfo(game_id="rooms", world=WORLD)


def seen(step, grid, action=Action(1), state="NOT_FINISHED", **signals):  # noqa: B008
    action, frames = action if step else RESET, encode_frames(grid)
    outcome = {"level": 0, "legal": (1, 2, 3), "win_levels": 1, "state": state}
    return e.FrameObserved(step=step, action=action, frames=frames, **outcome, **signals)


def write_rooms(run, reward=-0.25):
    """A wide room, then a tall one with 200 new symbols, and then the time is up."""
    wide, tall = np.zeros((2, 5), int), np.full((9, 3), 201)
    wide[1, 4] = 1
    new = tuple(Symbol(chr(0x100 + number)) for number in range(200))
    miss = Mismatch(step=2, causes=("the grid is 3×9, not 5×2",), predicted=encode_frames(wide))
    events = [
        *(logs.started(ROOMS), seen(0, wide, message=MARKUP)),
        e.ActionsCommitted(actions=(Action(1), Action(3, 2, 1), Action(2))),
        seen(1, wide, reward=1),
        seen(2, tall, Action(3, 2, 1), "OUT_OF_TIME", reward=reward, new_symbols=new),
        e.StepJudged(step=2, check=Check(checked=True, mismatch=miss), stop="time"),
        e.EpisodeEnded.because("out_of_time"),
    ]
    return logs.append(run, "rooms@1", events)


@pytest.fixture(scope="session")
def ledge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ledge") / "run"
    with chdir(folder.parent), pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "examples")
        write_calls(commit("left"), commit("left", "left"))
        runs.start(Config(environment="own_world:Ledges", model=SCRIPTED), folder)
    return folder


def test_a_world_of_text_that_is_played_and_lost(ledge, page, publish):
    page.goto(publish(ledge))
    expect(page.locator(".tile").first).to_contain_text("Return (0 to 2), first attempt1.00")
    expect(page.locator("table.games .badge")).to_have_text("lost")
    column(page, 1).get_by_role("link").click()
    page.get_by_role("button", name="Next step").click()
    shows_step(page, 1)
    expect(page.locator(".caption .chip")).to_have_text("left")
    expect(page.locator(".signals p")).to_have_text(
        ["Message 1 left", "Reward 1 · return so far 1"]
    )
    expect(page.locator(".answer")).to_contain_text("#1 [left]")
    page.locator(".board").hover(position=position_of(page, 2, 0, 8, 2))
    expect(page.locator(".readout")).to_have_text("x 2, y 0 · “@”")
    inked = """canvas => {
      const side = canvas.width / 8, pen = canvas.getContext("2d");
      const ink = (x) => pen.getImageData(x * side, 0, side, canvas.height / 2).data;
      return [1, 2, 3].map((x) => ink(x).filter((value, at) => at % 4 == 0 && value > 128).length);
    }"""
    dot, player, other_dot = page.locator(BOARD).evaluate(inked)
    assert 0 < dot == other_dot < player


def test_a_grid_changes_its_shape_and_the_page_stays(page, publish, tmp_path):
    page.goto(f"{publish(write_rooms(tmp_path / 'run'))}#/run/rooms")
    shows_step(page, 0)
    expect(page.locator(".heading")).to_contain_text(re.compile("out of time.*return 0.75"))
    expect(page.locator(".message")).to_contain_text(MARKUP)
    expect(page.locator(".feed .chip")).to_have_text(["push", "mark 2,1", "fill"])
    stage, wide = page.locator(".stage").bounding_box(), page.locator(BOARD).bounding_box()
    assert wide["width"] == pytest.approx(2.5 * wide["height"], abs=1)
    width, height = page.locator(BOARD).evaluate("canvas => [canvas.width, canvas.height]")
    assert [colour(page, BOARD, 1, 1), colour(page, BOARD, width - 2, height - 2)] == [GREEN, RED]

    page.keyboard.press("End")
    shows_step(page, 2)
    tall = page.locator(BOARD).bounding_box()
    assert tall["height"] == pytest.approx(3 * tall["width"], abs=1)
    assert page.locator(".stage").bounding_box() == stage
    expect(page.locator(".caption")).to_contain_text("out of time")
    expect(page.locator(".reward")).to_have_text("Reward -0.25 · return so far 0.75")
    expect(page.locator(".miss figcaption")).to_have_text(["predicted", "real"])
    expect(page.locator(".plan")).to_contain_text("voided by the world's time limit")
    page.locator(".board").hover(position=position_of(page, 2, 8, 3, 9))
    expect(page.locator(".readout")).to_have_text(f"x 2, y 8 · “{chr(0x100 + 199)}”")


def test_metrics_are_never_averaged(page, serve, tmp_path):
    folder = plan(tmp_path / "x", "ab", 1, [ROOMS, logs.WALK])
    for arm, reward, actions in [("a", -3, [4, 6]), ("b", 2, [8, 12])]:
        logs.write_play(write_rooms(folder / arm / "1", reward), actions)
    page.goto(serve(folder))
    expect(page.locator(".arms td:nth-child(2)")).to_have_text(["RHAE"] * 2 + ["return"] * 2)
    expect(page.locator(".arms td:nth-child(3)")).to_have_text(["100.00", "25.00", "-2.00", "3.00"])
    expect(page.locator(".arms td:nth-child(4)").last).to_have_text("unbounded")
    expect(page.get_by_role("img", name="Return against actions").locator("circle")).to_have_count(
        2
    )
    page.goto(serve(folder / "a" / "1", folder / "b" / "1"))
    expect(page.locator(".tiles strong")).to_contain_text(["100.00", "25.00", "-2.00", "+5.00"])
    page.get_by_role("link", name="A: a/1").click()
    expect(page.locator("h1")).to_have_text("arm a, trial 1")
    expect(page.locator(".tiles")).to_contain_text(re.compile("RHAE, best-of100.*best-of-2.00"))


def test_newer_events_are_told(page, serve, tmp_path):
    events = [
        *(logs.started(), logs.frame(0), e.ProgramOffered(step=0, reason="misses")),
        *(e.CommitRefused(actions=(Action(4),)), e.SwapRequested(model="large")),
        e.HelpersRevised(source="def near(a, b): ..."),
    ]
    page.goto(f"{serve(logs.append(tmp_path, STREAM, events))}#/run/walk")
    told = ["the learned rules keep missing", "predicted to be fatal", "that large take over"]
    expect(page.locator(".feed > *")).to_contain_text(told)
    page.get_by_role("link", name="helpers.py, revision 1").click()
    expect(page.locator(".source")).to_have_text("def near(a, b): ...")


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    return logs.write_play(tmp_path_factory.mktemp("long"), [700, 100])


def test_a_long_episode_opens_before_it_is_read(long_run):
    with Documents(long_run) as documents:
        opening = json.loads(documents.json("0/0/opening/0"))
        assert opening["partial"] and len(opening["step_actions"]) < 600
        assert len(json.loads(documents.json("0/0/frames/10"))["shapes"]) == 64
        whole = json.loads(documents.json("0/0/outline"))
        assert (whole["partial"], whole["actions"], whole["status"]) == (False, 800, "won")


def test_a_long_episode_is_whole_a_moment_later(long_run, page, serve):
    page.goto(f"{serve(long_run)}#/run/walk/3")
    shows_step(page, 3)
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_contain_text("Step 800 of 800")
    expect(page.locator(".heading .badge")).to_have_text("won")
