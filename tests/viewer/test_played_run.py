"""A game that is really played, in the viewer and through an export."""

from contextlib import chdir
from pathlib import Path

import pytest
from playwright.sync_api import expect

from actors.in_process import in_process
from arc_schema.formats.exporting import export
from arc_schema.formats.importing import import_files
from arc_schema.runs import launch
from configs.schema import Config
from events.run import read_run
from tests.support.scripted import SCRIPTED, code, commit, write_calls

EXACT = (Path(__file__).parents[1] / "kit/world_models/maze.py").read_text()


# For the session, so that it is played before a browser takes the thread's event loop.
@pytest.fixture(scope="session")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played") / "run"
    with chdir(folder.parent):
        wrong = EXACT.replace("BURN = 1", "BURN = 2")
        write_calls(code(wrong), commit("4"), code(EXACT), commit("4", "4"))
        launch.start(Config(games=("maze",), model=SCRIPTED), folder, hosting=in_process)
    return folder


def test_a_miss_and_the_code_that_repairs_it(played, page, serve):
    episode = read_run(played).find("maze")
    miss = min(step for step, verdict in episode.verdicts.items() if verdict.missed)
    page.goto(serve(played))
    page.get_by_role("link", name="maze-v1").first.click()
    page.get_by_role("button", name="Next miss").click()
    expect(page.locator(".caption")).to_contain_text(f"Step {miss} of {episode.steps}")
    expect(page.locator(".miss canvas")).to_have_count(3)
    expect(page.locator(".feed")).to_contain_text("write_code")
    page.get_by_role("tab", name="world_model.py").click()
    expect(page.locator(".toolbar")).to_contain_text(f"written at step {miss}")
    expect(page.locator(".line.added").first).to_be_visible()


def test_its_events_survive_export_and_import(played, tmp_path):
    copy = import_files(export(played, "events", tmp_path), tmp_path / "copy")
    assert read_run(copy) == read_run(played)
