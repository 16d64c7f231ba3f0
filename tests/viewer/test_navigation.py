"""Addresses, the Back button, keys and copying."""

from playwright.sync_api import expect

from events.values import GameInfo
from tests.comparing.experiments import write_experiment
from tests.formats import logs
from tests.formats.logs import STREAM
from tests.viewer.pages import BOARD, column, shows_step


def test_back_restores_the_order_and_the_scroll_position(page, serve, tmp_path):
    for number in range(12):
        logs.write_play(tmp_path, [1 + number], game=GameInfo(game_id=f"g{number}", baselines=(1,)))
    page.goto(address := serve(tmp_path))
    page.get_by_role("button", name="Actions").click()
    expect(page).to_have_url(f"{address}#/run?sort=-actions")
    link = page.locator(".losses").get_by_role("link").last
    link.scroll_into_view_if_needed()
    places = "[scrollY, document.querySelector('.losses').parentNode.scrollTop]"
    scrolled = page.evaluate(places)
    assert min(scrolled) > 0
    link.click()
    shows_step(page, 0)
    page.go_back()
    expect(column(page, 1).first).to_have_text("g11")
    assert page.evaluate(places) == scrolled


def test_the_address_holds_the_step_tab_and_revision(page, address):
    episode, toolbar = f"{address}#/run/{STREAM}", page.locator(".toolbar")
    page.goto(f"{episode}/3")
    page.get_by_role("tab", name="world_model.py").click()
    page.get_by_role("button", name="Previous revision").click()
    expect(page).to_have_url(f"{episode}/3/code?revision=1")
    page.reload()
    expect(toolbar).to_contain_text("Revision 1 of 2")
    page.locator(".plan a.chip").first.click()
    expect(page).to_have_url(f"{episode}/1/code")
    shows_step(page, 1)
    page.go_back()
    shows_step(page, 3)
    expect(toolbar).to_contain_text("Revision 1 of 2")
    for key, step in [("ArrowRight", 4), ("ArrowLeft", 3)]:
        page.keyboard.press(key)
        shows_step(page, step)
        expect(toolbar).to_contain_text("Revision 2 of 2")


def test_a_bad_address_says_what_is_wrong(page, address):
    causes = {
        "second/walk": "there is no second run",
        "run/%zz": "a stray % sign",
        "compare": "there is no second run",
        "runs": "an address is #/run",
        "run/walk/three": 'a step is a number or "latest", not "three"',
        "run/walk/99": "has no step 99: it has 0 to 9",
        "run/walk/1/cod": "the tabs are thinking, code, notes",
        "run/walk/1/code?revision=7": "has no revision 7",
        "run?colour=red": 'there is no option "colour"',
    }
    for place, cause in causes.items():
        page.goto(f"{address}#/{place}")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    page.get_by_role("alert").get_by_role("link").click()
    expect(column(page, 1)).to_have_text("walk-v1")


def test_keys_work_after_a_click_and_the_grid_stays_put(page, address):
    page.set_viewport_size({"width": 360, "height": 600})
    page.goto(f"{address}#/run/{STREAM}/1")
    page.get_by_role("slider", name="Animation frame").click()
    page.keyboard.press("ArrowRight")
    shows_step(page, 2)
    page.get_by_label("Speed").focus()
    page.keyboard.press("Home")
    shows_step(page, 0)
    page.get_by_role("slider", name="Step").click(position={"x": 1, "y": 5})
    page.get_by_role("button", name="Next miss").click()
    shows_step(page, 3)
    page.keyboard.press(" ")
    page.get_by_role("button", name="Pause").click()

    page.keyboard.press("Home")
    page.keyboard.press("m")
    shows_step(page, 3)
    page.evaluate("scrollTo(0, 10000)")
    top = page.locator(BOARD).bounding_box()["y"]
    for step in range(4, 10):
        page.keyboard.press("ArrowRight")
        shows_step(page, step)
        assert page.locator(BOARD).bounding_box()["y"] == top


def test_copied_code_keeps_its_blank_lines(page, address):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{address}#/run/{STREAM}/3/code")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == logs.SECOND_MODEL
    page.get_by_role("button", name="Whole file").click()
    expect(page.locator(".source")).to_contain_text("PAD_0")
    page.locator(".source").select_text()
    assert page.evaluate("getSelection().toString()").rstrip() == logs.SECOND_MODEL.rstrip()


def test_a_wrong_path_leads_back(page, serve, address, tmp_path, expected_errors):
    expected_errors.append("404")
    experiment = serve(write_experiment(tmp_path / "ablation"))
    for site, path in [(address, "walk-v1/3"), (address, "runs/a/"), (experiment, "runs/none-1/")]:
        page.goto(site + path)
        expect(page.get_by_role("alert")).to_contain_text("no page at this address")
        page.get_by_role("link", name="Overview").click()
        expect(column(page, 1).first).to_be_visible()
