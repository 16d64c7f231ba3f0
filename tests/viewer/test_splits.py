"""Where the actions went, on every page."""

import json

import pytest
from playwright.sync_api import expect

from arc_schema.viewer import splits
from arc_schema.viewer.documents import Documents
from events import types as e
from events.backtests import Check, Mismatch
from events.run import read_run
from scoring.split import split_actions
from tests.comparing.experiments import plan
from tests.formats import logs
from tests.formats.logs import STREAM, WALK
from tests.viewer.pages import shows_step


def write_detour(run):
    """Level 1 has a probe, a step there and back, a miss and three good steps. Level 2 has one."""
    places = [0, 4, 12, 4, 20, 28, 36]
    events = [logs.started(), *(logs.frame(step, xs=(x,)) for step, x in enumerate(places))]
    events += [logs.frame(7, level=1), logs.frame(8, level=2, state="WIN")]
    events.append(e.StepJudged(step=1, probed=True))
    events.append(e.StepJudged(step=4, check=Check(mismatch=Mismatch(step=4, causes=()))))
    events.append(e.StepJudged(step=5, rules=e.RuleCheck(predicted=True)))
    return logs.append(run, STREAM, [*events, e.EpisodeEnded.because("won")])


def test_from_an_experiment_down_to_a_step(page, publish, tmp_path):
    folder = plan(tmp_path / "x", ["a", "b"], 1, [WALK])
    write_detour(folder / "a" / "1")
    logs.write_play(folder / "b" / "1", [1, 1])
    page.goto(publish(folder))
    arms = page.locator(".splits tbody tr")
    expect(arms.first.locator("td")).to_have_text(["a", *"4121", "", "13%", "13%", "0%", "75%"])
    expect(arms.last.locator("td")).to_contain_text(["b", *"2000"])
    page.locator(".arms").get_by_role("link", name="a", exact=True).click()
    level = page.locator(".losses tbody tr").first
    expect(level.locator("td")).to_contain_text(["level 1", "7", "4", *"3121", "cleared"])
    level.get_by_role("link").click()
    expect(page.locator(".splits td")).to_contain_text(["level 1", *"3121", "level 2", *"1000"])
    for step, words in enumerate(["a probe", "undone", "undone", "miss", "final path"], 1):
        page.keyboard.press("ArrowRight")
        shows_step(page, step)
        expect(page.locator(".caption")).to_contain_text(words)
    undone = page.locator(".strip.undone").evaluate("strip => strip.getBBox().width")
    assert undone == pytest.approx(page.locator(".track").bounding_box()["width"] / 4, abs=5)


def test_slices_add_up_to_the_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "_RECORDS_AT_ONCE", 4)
    a, b = write_detour(tmp_path / "a"), logs.write_play(tmp_path / "b", [1, 1])
    episode = read_run(a).find("walk")
    whole = split_actions(episode.world, episode.timeline, episode.verdicts)
    with Documents(a, b) as documents:
        replies = [json.loads(documents.json("splits")) for _ in range(8)]
        assert replies[0] == {"pending": True}
        assert replies[-1]["arms"][0]["split"] == whole.total
        assert json.loads(documents.json("0/0/split")) == whole._asdict()
