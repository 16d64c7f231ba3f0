"""Nothing that a reader is reading moves or goes, whatever the log brings or the browser does."""

import pytest
from playwright.sync_api import expect

from arc_schema.runs.run_lock import locked
from events import types as e
from events.backtests import Check, Mismatch
from tests.comparing.experiments import write_experiment
from tests.formats import logs
from tests.formats.logs import FIRST_MODEL, SECOND_MODEL, STREAM
from tests.viewer.pages import shows_step

PLACES = """() => [".track", ".play", ".stage", ".panel"].map((part) => {
  const { x, y, width } = document.querySelector(part).getBoundingClientRect();
  return [x, y, width];
})"""


def test_selected_code_stays_when_a_revision_is_written(page, serve, live_run):
    first = e.CodeRevised(revision=1, source=FIRST_MODEL * 8)
    logs.append(live_run, STREAM, [logs.started(), logs.frame(0), first])
    page.goto(f"{serve(live_run)}#/run/walk/latest/code")
    page.locator(".line").nth(80).scroll_into_view_if_needed()
    page.locator(".line").nth(80).select_text()
    expect(page.locator(".follow")).to_have_text("Not following")
    state = "[getSelection().toString().trim(), document.querySelector('.body').scrollTop]"
    selected, scrolled = page.evaluate(state)
    assert selected.startswith("PAD_") and scrolled > 0
    logs.append(live_run, STREAM, [e.CodeRevised(revision=2, source=SECOND_MODEL)])
    expect(page.get_by_role("status")).to_contain_text("Revision 2 has been written.")
    assert page.evaluate(state) == [selected, scrolled]
    page.get_by_role("button", name="Show it").click()
    expect(page.locator(".toolbar")).to_contain_text("Revision 2 of 2")
    expect(page.get_by_role("status")).to_have_count(0)


@pytest.mark.parametrize("width", [1366, 900, 360])
def test_nothing_moves_as_marks_a_stop_and_the_ending_arrive(page, serve, tmp_path, width):
    miss = e.StepJudged(step=2, check=Check(mismatch=Mismatch(step=2, causes=())))
    swap = e.ModelSwapped(model="anthropic:a-model-with-a-long-name", reason="request")
    news = {
        "1 reset": [logs.frame(2, "0"), miss],
        "1 model swap": [swap, logs.frame(3, level=1)],
    }
    page.set_viewport_size({"width": width, "height": 800})
    with locked(logs.append(tmp_path, STREAM, [logs.started(), logs.frame(0), logs.frame(1)])):
        page.goto(f"{serve(tmp_path)}#/run/walk/0")
        shows_step(page, 0)
        places = page.evaluate(PLACES)
        for words, events in news.items():
            logs.append(tmp_path, STREAM, events)
            expect(page.locator(".legend")).to_contain_text(words)
            assert page.evaluate(PLACES) == places
    expect(page.locator(".notices")).to_contain_text("stopped before the end")
    assert page.evaluate(PLACES) == places
    logs.append(tmp_path, STREAM, [e.EpisodeEnded.because("gave_up", "There is no way. " * 30)])
    expect(page.locator(".heading .badge")).to_have_text("gave up")
    assert page.evaluate(PLACES) == places


def test_back_returns_to_the_open_calls(page, publish, story):
    page.goto(publish(story))
    page.get_by_role("link", name="walk-v1").first.click()
    for call in (1, 2):
        page.locator(".call summary").nth(call).click()
    page.locator(".call[open] pre").first.evaluate("source => source.focus()")
    page.get_by_role("link", name="world_model.py, revision 1").click()
    expect(page.locator(".toolbar")).to_contain_text("Revision 1 of 2")
    page.go_back()
    expect(page.locator(".call[open] code")).to_have_text(["write_code", "run_bfs"])

    page.keyboard.press("ArrowRight")
    page.locator(".plan a.chip").nth(2).click()
    expect(page.locator(".feed")).to_contain_text("3 of 3 steps exact")
    page.go_back()
    shows_step(page, 1)
    expect(page.locator(".call[open] code")).to_have_text(["write_code", "run_bfs"])
    page.locator(".body").evaluate("body => body.scrollTo(0, 120)")
    page.reload()
    expect(page.locator(".call[open] code")).to_have_text(["write_code", "run_bfs"])
    expect(page.locator(".body")).to_have_js_property("scrollTop", 120)


def test_back_and_a_reload_return_to_the_place_in_an_experiment(page, publish, tmp_path):
    page.goto(publish(write_experiment(tmp_path / "ablation")))
    link, root = page.get_by_role("link", name="stopped"), page.locator("html")
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    assert scrolled > 100
    link.click()
    shows_step(page, 0)
    for go in (page.go_back, page.reload):
        go()
        expect(link).to_be_in_viewport()
        expect(root).to_have_js_property("scrollTop", scrolled)
