"""Two plays of one game, side by side."""

from playwright.sync_api import expect

from tests.comparing.experiments import write_experiment
from tests.formats import logs


def shows_steps(page, *steps):
    for hand, step in enumerate(steps):
        expect(page.locator(".frame-column").nth(hand)).to_have_attribute("data-step", str(step))


def test_two_runs_are_stepped_together_and_apart(page, publish, story, tmp_path):
    page.goto(publish(story, logs.write_play(tmp_path / "slow", [8, 12])))
    page.get_by_role("link", name="side by side").click()
    shows_steps(page, 0, 0)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    shows_steps(page, 3, 3)
    expect(page.locator(".play-view").first.locator(".miss")).to_be_visible()
    moves = [("Next level", 4, 8), ("Next step", 5, 9), ("Previous level", 4, 8)]
    for button, *steps in [*moves, ("Previous level", 0, 0), ("Next step", 1, 1)]:
        page.get_by_role("button", name=button).click()
        shows_steps(page, *steps)
    page.get_by_role("slider", name="Step", exact=True).last.fill("15")
    shows_steps(page, 1, 15)
    page.get_by_role("link", name="Open").last.click()
    expect(page.locator(".caption")).to_contain_text(["Step 15 of 20"])
    page.go_back()
    shows_steps(page, 1, 15)


def test_an_experiments_play_is_named_and_set_beside_another_arms(page, publish, tmp_path):
    page.goto(publish(write_experiment(tmp_path / "ablation")))
    page.locator(".arms").get_by_role("link", name="full").click()
    expect(page.locator("h1")).to_have_text("arm full, trial 1")
    page.go_back()
    page.locator(".arms tbody tr").last.get_by_role("link", name="2").click()
    page.get_by_role("link", name="g1").first.click()
    expect(page.locator("a.place")).to_have_text("arm full, trial 2")
    page.get_by_role("link", name="side by side").click()
    expect(page.locator("option:checked")).to_have_text(["arm full, trial 2", "arm plain, trial 2"])
    page.get_by_label("The right play").select_option("full/1")
    expect(page.locator(".facts").last).to_contain_text("RHAE 100.00")
    page.keyboard.press("End")
    shows_steps(page, 4, 2)
