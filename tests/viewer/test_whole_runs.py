"""A language model's run with two attempts, its fork, and imported runs, from play to screen."""

from contextlib import chdir
from itertools import cycle

import pytest
from playwright.sync_api import expect

from arc_agent.prompts.briefing import HANDOVER
from arc_schema.formats.importing import import_files
from events.run import read_run
from tests.comparing.experiments import write_experiment
from tests.formats import samples
from tests.kit import runs
from tests.kit.solutions import SOLUTIONS
from tests.models.players import after_level_one, solver
from tests.models.runs import FOLDER, play_flip
from tests.models.stand_ins.script import Say, in_order, use
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, StandIn
from tests.viewer.pages import BLUE, BOARD, colour, column, shows_step


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """The first model falls silent on level 2. The second wins, and hands over at each step."""
    weak = StandIn("openai", after_level_one(solver("flip"), in_order(Say(text="I am stuck."))))
    actions = cycle(action for level in SOLUTIONS["flip-v1"] for action in level)

    def by_heart(seen):
        if HANDOVER in seen.heard[-1]:
            return use("write_notes", text="Go on.")
        return use("commit_actions", actions=[next(actions)])

    second = StandIn("anthropic", by_heart)
    with chdir(folder := tmp_path_factory.mktemp("model")), pytest.MonkeyPatch.context() as patch:
        patch.setenv(KEY_VARIABLE, KEY)
        profiles = {"second": second.profile(handover_tokens=1000)}
        play_flip(weak, profiles=profiles, fallback={"model": "second"})
        runs.fork(
            FOLDER, "flip@1", 3, folder / "retold", [{"limits": {"max_actions": 4}}], model="second"
        )
    for server in (weak, second):
        server.stop()
    return folder


def test_attempts_costs_reasoning_images_and_a_handover(played, page, publish):
    run = read_run(played / "run")
    page.goto(publish(played / "run"))
    row = page.locator("table.games tbody tr")
    expect(row.locator("[data-label=Cost]")).to_have_text(f"${run.cost:.2f}")
    expect(row.locator("[data-label='First attempt']")).to_have_text("10.00")
    expect(row.locator("[data-label=Attempts] b")).to_have_text("2")
    row.get_by_role("link", name="1", exact=True).click()
    shows_step(page, 0)
    page.keyboard.press("End")
    expect(page.locator(".feed")).to_contain_text("I am stuck.")
    page.locator(".heading").get_by_role("link", name="2").click()
    expect(page.locator(".heading")).to_contain_text(f"cost ${run.episodes['flip-v1@2'].cost:.2f}")
    expect(page.locator(".reasoning").first).to_have_text("Let me think.")
    briefing = page.locator(".feed details", has_text="Briefing").first
    briefing.locator("summary").click()
    expect(briefing.locator("img")).to_be_visible()
    assert briefing.locator("img").evaluate("image => image.naturalWidth") >= 64
    page.keyboard.press("d")
    expect(page.locator(".answer")).to_contain_text("Ran 1 of 1")
    expect(page.locator(".feed summary")).to_contain_text(["Handover", "write_notes", "Briefing"])


def test_a_fork_names_its_parent_and_each_step_its_player(played, page, publish):
    page.goto(f"{publish(played / 'retold')}#/run/flip/3")
    expect(page.locator(".heading")).to_contain_text("forked at step 3 from the run run ·")
    expect(page.locator(".feed")).to_contain_text("Forked here from flip-v1@1 of the run run,")
    expect(page.locator(".player")).to_have_text("played by first")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".player")).to_have_text("played by second")


def test_an_experiments_costs_and_their_chart(page, publish, tmp_path):
    page.goto(publish(write_experiment(tmp_path / "ablation")))
    expect(page.locator(".arms [data-label=Cost]")).to_have_text(["$3.75", "$8.00"])
    chart = page.get_by_role("img", name="RHAE against dollars per game")
    plain, full = (mark.bounding_box() for mark in chart.locator("circle").all())
    ticks = [chart.get_by_text(tick, exact=True).bounding_box() for tick in ("0.2", "0.4")]
    assert ticks[0]["x"] < plain["x"] < ticks[1]["x"] < full["x"] and full["y"] < plain["y"]


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    files = {"events.jsonl": samples.trace(), "walk.recording.jsonl": samples.recording()}
    return [
        import_files([samples.write_lines(folder / name, lines)], folder / name.partition(".")[0])
        for name, lines in files.items()
    ]


def test_imported_runs(imported, page, publish):
    site = publish(*imported)
    page.goto(site)
    expect(column(page, 1)).to_have_text("walk-v1")
    page.goto(f"{site}#/run/walk")
    expect(page.locator(".reasoning")).to_have_text("It may walk.")
    page.get_by_role("button", name="Next miss").click()
    shows_step(page, 2)
    expect(page.locator(".miss")).to_contain_text("a level")
    expect(page.locator(".letters > *")).to_have_count(0)
    page.goto(f"{site}#/second/walk/2")
    expect(page.locator(".caption .chip")).to_have_text("click 25,9")
    assert colour(page, BOARD, 8, 8) == BLUE
