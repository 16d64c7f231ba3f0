"""The page of an experiment, and the way from it into its runs."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arc_common.errors import BadInput
from arc_schema.runs.run_lock import locked
from arc_schema.viewer.documents import NoSuchDocument
from arc_schema.viewer.experiment import open_documents
from arc_schema.viewer.static import write_static
from events.run import read_run
from events.values import GameInfo
from tests.comparing.experiments import GAMES, plan, play, write_experiment
from tests.formats.logs import MARKUP
from tests.viewer.pages import column, shows_step


def test_a_shared_experiment_shows_its_comparison_and_opens_a_game(page, tmp_path):
    folder = write_experiment(tmp_path / "ablation")
    page.goto(write_static(folder, tmp_path / "pages").as_uri())
    expect(page.locator(".arms td:nth-child(2)")).to_have_text(["14.50", "81.25"])
    expect(page.locator(".arms td:nth-child(4)")).to_have_text(["14.25 to 20.50", "81.25 to 81.25"])
    expect(page.locator(".pairs td")).to_contain_text(["plain", "+66.75", "full scores higher"])
    expect(page.locator(".settings td")).to_contain_text(["planner", "false", "plain"])
    expect(page.locator(".arm-mark")).to_have_count(4)
    page.locator(".games").get_by_role("button", name="plain").click()
    page.locator(".games").get_by_role("button", name="plain").click()
    expect(column(page, 1).first).to_have_text("g4")
    page.get_by_role("link", name="stopped").click()
    shows_step(page, 0)
    expect(page.locator(".command")).to_have_text("arc-schema resume plain/2")
    page.get_by_role("link", name="ablation").click()
    expect(page.locator("h1")).to_have_text("ablation")


def test_a_live_experiment_shows_runs_as_they_begin(page, serve, tmp_path):
    game = GameInfo(game_id="made", baselines=(2,), baseline_kind="reference")
    folder = plan(tmp_path / "x", ["a #%", "b"], 1, [game])
    with locked(folder):
        page.goto(serve(folder))
        expect(page.locator(".games .badge")).to_have_text(["not started"] * 2)
        expect(page.locator("#freshness.live")).to_be_visible()
        play(folder / "a #%" / "1", game, 25, model=MARKUP)
        play(folder / "b" / "1", game, 100)
        expect(page.locator(".pairs")).to_contain_text("cannot be told from zero")
    expect(page.locator(".notes")).to_contain_text("not human RHAE")
    expect(page.locator(".settings")).to_contain_text(MARKUP)
    column(page, 2).get_by_role("link").click()
    expect(page.locator(".caption")).to_contain_text("Step 0 of 4")


def test_every_run_of_a_large_experiment_opens_and_no_other(tmp_path):
    folder = plan(tmp_path / "x", "a", 11, GAMES[:1])
    for trial in range(1, 11):
        play(folder / "a" / f"{trial}", GAMES[0], 25)
    with open_documents(folder) as documents:
        for trial in [*range(1, 11), 1]:
            assert f'"name":"a/{trial}"' in documents.json(f"a-{trial}/index").decode()
        for name in ("a-11/index", "b-1/index", "a-1/comparison"):
            with pytest.raises(NoSuchDocument):
                documents.json(name)
    with pytest.raises(BadInput, match="view an experiment without it"):
        open_documents(folder, folder / "a" / "1")


def test_the_resume_command_runs_as_pasted(cli, without_ray, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my arms.toml").write_text("[arms.a]\nmodel = 'builtin'")
    assert cli("experiment", "my arms.toml", "-g", "flip", "--max-actions", 1, "-o", "x")[0] == 0
    shutil.rmtree("x/a")
    commands = []
    for shared in (True, False):
        with open_documents("x", shared=shared) as documents:
            commands.append(json.loads(documents.json("index"))["runs"][0]["resume"])
    assert "'my arms.toml'" in commands[0] and str(tmp_path) not in commands[0]
    monkeypatch.chdir("x")
    assert cli(*shlex.split(commands[1])[1:])[0] == 0
    assert {name: each.steps for name, each in read_run(Path("a/1")).episodes.items()} == {
        "flip-v1@1": 1
    }
