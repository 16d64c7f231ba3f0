"""The pages, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from arc_schema.viewer.static import write_static
from events import types as e
from events.actions import Action
from events.values import Call, GameInfo
from tests.formats import logs
from tests.formats.logs import MARKUP, MISS_STEP, STREAM, WALK
from tests.viewer.pages import BLACK, BLUE, BOARD, colour, column, shows_step


@pytest.fixture
def site(publish, story):
    return publish(story)


def test_scrub_to_a_miss_and_read_the_repair(page, site):
    page.goto(site)
    page.get_by_role("link", name="walk-v1").first.click()
    shows_step(page, 0)
    assert colour(page, BOARD, 0, 8) == BLUE
    expect(page.locator(".feed")).to_contain_text("The block probably walks right.")
    expect(page.locator(".feed")).to_contain_text("Walk to the edge.")
    expect(page.locator(".feed")).to_contain_text("a shortest plan of 5 actions")

    track = page.get_by_role("slider", name="Step").bounding_box()
    page.mouse.move(track["x"] + 5, track["y"] + 20)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] / 3, track["y"] + 20, steps=4)
    page.mouse.up()
    shows_step(page, MISS_STEP)
    expect(page.locator(".miss")).to_contain_text("32 cells wrong. Shown: x 4–19, y 2–17.")
    predicted, real = "[data-picture=predicted]", "[data-picture=real]"
    assert [colour(page, predicted, x - 4, 6) for x in (8, 12)] == [BLACK, BLUE]
    assert [colour(page, real, x - 4, 6) for x in (8, 12)] == [BLUE, BLACK]
    marks = [colour(page, "[data-picture=difference]", x - 4, 6) for x in (7, 8, 15, 16)]
    assert marks[0] == marks[3] != marks[1] == marks[2]
    expect(page.locator(".plan")).to_contain_text("action 3 of 5. The rest was voided by the miss.")
    expect(page.locator(".feed")).to_contain_text("3 of 3 steps exact")

    page.get_by_role("link", name="world_model.py, revision 2").click()
    expect(page.locator(".line.removed")).to_have_text("return state + STRIDE")
    expect(page.locator(".line.added")).to_have_text("return min(state + STRIDE, 8)  # a wall")
    expect(page.locator(".source")).not_to_contain_text("PAD_0")
    page.get_by_role("button", name="Whole file").click()
    expect(page.locator(".source")).to_contain_text("PAD_0")
    page.get_by_role("button", name="Previous revision").click()
    expect(page.locator(".source")).not_to_contain_text("a wall")


def test_markup_stays_text(page, site):
    page.goto(f"{site}#/run/{STREAM}/0")
    expect(page.locator(".feed")).to_contain_text(MARKUP)
    assert page.locator(".feed img, .feed script").count() == 0
    page.get_by_role("tab", name="notes.md").click()
    expect(page.locator(".source")).to_contain_text(MARKUP)
    assert page.locator(".source :is(img, script, b)").count() == 0
    assert page.evaluate("window.hacked") is None


def test_an_id_full_of_markup_and_slashes_opens_from_disk(page, tmp_path):
    game = GameInfo(game_id=f"../{MARKUP}#%")
    run = logs.write_play(tmp_path / "run", [2], game=game, model=MARKUP, detail=MARKUP)
    page.goto(write_static(run, tmp_path / "pages").as_uri())
    expect(column(page, 8)).to_contain_text(MARKUP)
    column(page, 1).get_by_role("link").click()
    shows_step(page, 0)
    expect(page.locator("h1")).to_have_text(game.game_id)
    assert page.locator("main img").count() == 0


def test_keys_move_and_every_step_has_an_address(page, address):
    page.goto(f"{address}#/run/{STREAM}/5/code")
    expect(page.locator(".caption")).to_contain_text("game over")
    expect(page.locator(".toolbar")).to_contain_text("Revision 2 of 2")
    moves = [("ArrowLeft", 4), ("End", 9), ("Shift+M", 3), ("d", 4), ("Home", 0), ("ArrowRight", 1)]
    for key, step in moves:
        page.keyboard.press(key)
        shows_step(page, step)
    expect(page).to_have_url(f"{address}#/run/{STREAM}/1/code")
    expect(page.locator(".toolbar")).to_contain_text("Revision 1 of 2")
    expect(page.locator(".timeline .legend")).to_contain_text(
        re.compile("2 level-ups.*5 deliberations.*1 miss.*1 reset.*1 model swap")
    )


def test_animation_hover_and_play(page, address):
    page.goto(f"{address}#/run/{STREAM}/1")
    expect(page.locator(".animation")).to_contain_text("frame 3 of 0–3")
    assert colour(page, BOARD, 1, 8) == BLACK
    page.get_by_role("slider", name="Animation frame").fill("0")
    assert colour(page, BOARD, 1, 8) == BLUE
    side = page.locator(BOARD).bounding_box()["width"] / 64
    page.locator(".board").hover(position={"x": 2.5 * side, "y": 9.5 * side})
    expect(page.locator(".readout")).to_have_text("[0,2] is A · x 2, y 9 · colour 9, blue")
    page.get_by_label("Speed").select_option("16")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".caption")).to_contain_text("game won")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_live_run_advances(page, serve, live_run):
    commit = e.ToolCalled(call=Call(tool="commit_actions", id="c1"), seen_step=0)
    run = logs.append(live_run, STREAM, [logs.started(), logs.frame(0), commit])
    page.goto(serve(run))
    expect(column(page, 8)).to_have_text("in progress")
    logs.append(run, STREAM, [logs.frame(1, xs=(4,))])
    expect(column(page, 5)).to_have_text("1")

    column(page, 1).get_by_role("link").click()
    shows_step(page, 1)
    page.locator(".call summary").click()
    answer = e.ToolAnswered(call_id="c1", tool="commit_actions", text="70 of 70 run.")
    logs.append(run, STREAM, [*(logs.frame(n, xs=(40,)) for n in range(2, 71)), answer])
    shows_step(page, 70)
    assert colour(page, BOARD, 40, 8) == BLUE
    expect(page.locator(".call pre")).to_have_text("70 of 70 run.")
    expect(page.locator(".call pre")).to_be_visible()

    page.keyboard.press("ArrowLeft")
    logs.append(run, STREAM, [logs.frame(71)])
    expect(page.locator(".caption")).to_contain_text("Step 69 of 71")


def test_a_lost_frame_and_an_unopened_game_say_so(page, serve, tmp_path):
    lost = e.FrameLost(
        step=1,
        action=Action(4),
        level=0,
        state="NOT_FINISHED",
        legal=(),
        win_levels=2,
        outcome="unknown",
    )
    run = logs.append(tmp_path / "run", STREAM, [logs.started(), logs.frame(0), lost])
    logs.append(run, "walk-v1@2", [logs.started(attempt=2)])
    address = serve(run)
    page.goto(f"{address}#/run/{STREAM}/1")
    expect(page.locator(".lost")).to_be_visible()
    page.locator(".heading").get_by_role("link", name="2").click()
    expect(page.locator(".caption")).to_have_text("The game has not opened.")
    page.goto(f"{address}#/run/nothing@1")
    expect(page.get_by_role("alert")).to_contain_text("no episode nothing@1")


def test_the_overview_shows_the_learning_curve(page, address):
    page.goto(address)
    expect(page.locator(".tiles")).to_contain_text("$0.25")
    expect(page.locator(".tiles")).to_contain_text("Sent with a prediction89%0% one at a time")
    efficiency, misses = (page.locator(f".game tr:nth-child({row}) td") for row in (1, 2))
    expect(efficiency).to_have_text(["1.00", "1.20"])
    expect(misses).to_have_text(["25%", "0%"])
    expect(page.locator(".game .legend span")).to_have_text(["human baseline", "this run"])


def test_250_games_sort_and_load_no_frames(page, serve, tmp_path):
    for number in range(250):
        game = GameInfo(game_id=f"g{number:03}", baselines=(1,))
        logs.write_play(tmp_path / "run", [1 + (number == 137)], game=game)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(serve(tmp_path / "run"))
    expect(column(page, 1)).to_have_count(250)
    page.get_by_role("button", name="Actions").click()
    expect(column(page, 1).first).to_have_text("g137")
    page.get_by_role("button", name="Actions").click()
    expect(column(page, 1).last).to_have_text("g137")
    documents = {url.partition("/data/")[2] for url in requested if "/data/" in url}
    assert documents - {"0/splits.json"} == {"index.json", "0/overview.json"}


def test_two_runs_are_compared_game_by_game(page, story, tmp_path):
    slow = logs.write_play(tmp_path / "slow", [8, 12], game=WALK)
    logs.write_play(slow, [1], game=GameInfo(game_id="only-b", baselines=(1,)))
    page.goto(write_static(story, tmp_path / "pages", compare=slow).as_uri())
    rows = page.locator("table.games tbody tr")
    expect(rows.nth(0).locator("td")).to_contain_text(["only-b", "–", "100.00", "–"])
    expect(rows.nth(1).locator("td")).to_contain_text(["walk-v1", "100.00", "25.00", "−75.00"])  # noqa: RUF001
    page.get_by_role("link", name="25.00").click()
    expect(page.locator(".caption")).to_contain_text("Step 0 of 20")


@pytest.mark.parametrize("place", ["", f"#/run/{STREAM}/3/code"])
def test_a_narrow_window_does_not_scroll_sideways(page, address, place):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address + place)
    expect(page.locator(".tiles, .source")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
