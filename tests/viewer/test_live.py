"""A page that is open while its run goes on, dies or loses its server."""

import shutil
from urllib.parse import urlsplit

from playwright.sync_api import expect

from arc_schema.runs.run_lock import locked
from events import types as e
from events.values import Call
from tests.formats import logs
from tests.formats.logs import STREAM
from tests.kit.browser import serving
from tests.viewer.pages import column, shows_step

SELECTED = "getSelection().toString().trim()"


def said(text):
    return e.ModelReplied(model="m", output=(), text=text)


def test_an_update_disturbs_nothing(page, serve, live_run):
    call = e.ToolCalled(call=Call(tool="run_python", id="c"), seen_step=1)
    answer = e.ToolAnswered(call_id="c", tool="run_python", text=("wide " * 200 + "\n") * 80)
    opening = [logs.started(), logs.frame(0), logs.frame(1, xs=(1, 2, 3)), said("Walls."), call]
    page.goto(serve(logs.append(live_run, STREAM, [*opening, answer])))

    column(page, 1).get_by_role("link").hover()
    page.mouse.down()
    logs.write_play(live_run, [1], attempt=2)
    expect(page.locator(".tiles")).to_contain_text("from 2 attempts")
    page.mouse.up()
    # The link now leads to the better attempt, and the click that began before still counts.
    expect(page.locator(".heading b")).to_have_text("2")
    page.locator(".heading").get_by_role("link", name="1").click()

    follow, wide = page.locator(".follow"), page.locator(".call pre")
    expect(follow).to_have_text("● Following")
    page.get_by_role("slider", name="Animation frame").fill("0")
    expect(follow).to_have_text("Not following")
    page.locator(".call summary").click()
    wide.evaluate("answer => { answer.focus(); answer.scrollTo(300, 200); }")
    page.locator(".prose").evaluate("words => getSelection().selectAllChildren(words)")
    logs.append(live_run, STREAM, [said("Doors."), logs.frame(2)])
    expect(page.locator(".feed")).to_contain_text("Doors.")
    expect(page.locator(".caption")).to_contain_text("Step 1 of 2")
    expect(page.locator(".animation")).to_contain_text("frame 0 of 0–2")
    expect(wide).to_be_focused()
    assert wide.evaluate("answer => [answer.scrollLeft, answer.scrollTop]") == [300, 200]
    assert page.evaluate(SELECTED) == "Walls."

    page.keyboard.press("ArrowRight")
    expect(wide).not_to_have_js_property("scrollLeft", 300)
    shows_step(page, 1)
    page.evaluate("getSelection().empty()")
    follow.click()
    logs.append(live_run, STREAM, [logs.frame(3)])
    shows_step(page, 3)
    page.locator(".prose").first.select_text()
    expect(follow).to_have_text("Not following")


def test_a_page_catches_up_after_an_outage_and_sees_its_run_die(page, tmp_path):
    logs.append(tmp_path, STREAM, [logs.started(), logs.frame(0)])
    outage = page.locator("#outage")
    with locked(tmp_path):
        with serving(tmp_path) as address:
            page.goto(f"{address}#/run/walk")
            shows_step(page, 0)
            expect(page.locator("#freshness.live")).to_contain_text("Live")
            # Only the request for the new frames is lost, and the log then stands still.
            page.route("**/frames/*", lambda route: route.abort("connectionreset"), times=1)
            logs.append(tmp_path, STREAM, [logs.frame(1)])
            shows_step(page, 1)
        expect(outage).to_be_in_viewport()
        logs.append(tmp_path, STREAM, [logs.frame(2)])
        page.get_by_role("link", name="Overview").click()
        shows_step(page, 1)
    with serving(tmp_path, port=urlsplit(address).port, token=address.split("/")[-2]):
        expect(column(page, 5)).to_have_text("2")
        expect(outage).to_be_hidden()
        expect(column(page, 8)).to_have_text("stopped")
        with locked(tmp_path):
            expect(column(page, 8)).to_have_text("in progress")
            column(page, 1).get_by_role("link").click()
            shows_step(page, 2)
        expect(page.locator(".heading")).to_contain_text("stopped")
        expect(page.locator("#freshness.live, .follow:visible")).to_have_count(0)


def test_an_open_page_follows_a_folder_that_is_played_anew(page, serve, tmp_path, expected_errors):
    expected_errors.append("404")
    run, anew = (
        logs.write_play(tmp_path / "run", [4, 6]),
        logs.write_play(tmp_path / "new", [8, 12]),
    )
    swaps = [e.ModelSwapped(model=model, reason="request") for model in ("b", "builtin")]
    logs.append(anew, STREAM, swaps)
    page.goto(serve(run))
    expect(column(page, 3)).to_have_text("100.00")
    shutil.rmtree(run)
    expect(page.get_by_role("alert").first).to_contain_text("no longer in its folder")
    anew.rename(run)
    expect(column(page, 3)).to_have_text("25.00")
    expect(column(page, 6)).to_have_text("builtin → b → builtin")
