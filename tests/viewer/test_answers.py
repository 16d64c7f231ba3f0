"""What the pages say about unfinished runs, lost points, certificates and costs."""

import re

from playwright.sync_api import expect

from arc_schema.viewer.static import write_static
from events import types as e
from events.actions import Action
from events.backtests import Backtest, Check, Mismatch
from events.values import GameInfo, Policy, Usage
from tests.formats import logs
from tests.formats.logs import STREAM
from tests.viewer.pages import column, shows_step

OTHER = GameInfo(game_id="other-0f0f0f0f", baselines=(4, 6), baseline_kind="reference")


def test_unfinished_games_are_marked_and_left_out_even_on_a_phone(page, serve, tmp_path):
    killed, whole = tmp_path / "monday" / "run", tmp_path / "friday" / "run"
    logs.write_play(killed, [8, 12], game=OTHER)
    logs.append(killed, STREAM, [logs.started(), *logs.play([4])])
    logs.write_play(whole, [4, 6], game=OTHER)
    logs.write_play(whole, [4, 6])
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve(killed, whole))
    expect(column(page, 4)).to_have_text(["+75.00", "A stopped"])
    expect(page.locator(".tiles")).to_contain_text(
        re.compile(r"1 unfinished can end at 29.17 to 62.50.*on 1 shared game\+75.0095% interval")
    )
    expect(page.locator(".notes")).to_contain_text("left out, in A (stopped): walk-v1.")
    expect(page.locator(".tile").first).to_contain_text("not human RHAE")
    expect(page.locator("#runs a")).to_have_text(["Comparison", "A: monday/run", "B: friday/run"])
    expect(page.locator(".command")).to_have_text(f"arc-schema resume {killed}")
    expect(page.locator("#freshness")).to_contain_text("Not running")
    difference = column(page, 4).last.bounding_box()
    assert difference["x"] + difference["width"] <= 350
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_killed_and_a_damaged_run_say_so_on_disk(page, tmp_path):
    killed = logs.append(tmp_path / "my run", STREAM, [logs.started(), *logs.play([4])])
    damaged = logs.damage(logs.write_play(tmp_path / "damaged", [4, 6]), 8)
    site = write_static(killed, tmp_path / "pages", compare=damaged).as_uri()
    page.goto(site)
    expect(column(page, 4).locator(".badge")).to_have_text(["stopped", "damaged"])
    expect(page.locator(".notes")).to_contain_text("B: events.db: event 8 is damaged")
    expect(page.locator(".command")).to_have_text(["arc-schema resume 'my run'"])
    page.goto(f"{site}#/run/walk")
    expect(page.locator(".heading .badge")).to_have_text("stopped")
    expect(page.locator(".notices")).to_contain_text("resume 'my run'")
    page.goto(f"{site}#/second/walk/5")
    expect(page.locator(".notices .notice")).to_contain_text(["shows the events before it"])
    expect(page.locator(".caption")).to_contain_text("Step 5 of 5")


def test_a_game_that_the_cost_limit_cut_short_is_no_loss(page, serve, tmp_path):
    ending = e.EpisodeEnded.because("max_cost")
    poor = logs.append(tmp_path / "poor", STREAM, [logs.started(), *logs.play([4]), ending])
    address = serve(poor, logs.write_play(tmp_path / "rich", [4, 6]))
    page.goto(address)
    expect(column(page, 4)).to_have_text("A out of money")
    page.goto(f"{address}#/run/WALK")
    expect(page.locator(".notices")).to_contain_text("with a higher limit on cost: arc-schema res")


def test_each_level_shows_the_points_that_it_cost(page, serve, tmp_path):
    logs.write_play(tmp_path, [4, 12])
    logs.write_play(tmp_path, [], spent=3, game=OTHER)
    page.goto(serve(tmp_path))
    rows = page.locator(".losses tbody tr")
    expect(rows).to_have_count(4)
    cells = [row.split("\t") for row in rows.all_inner_texts()]
    assert [[*row[:7], row[-1]] for row in cells] == [
        [OTHER.game_id, "level 2", "33.33", "66.67", "0.00", "–", "6", "not reached"],
        ["walk-v1", "level 2", "25.00", "50.00", "25.00", "12", "6", "cleared"],
        [OTHER.game_id, "level 1", "16.67", "33.33", "0.00", "3", "4", "not cleared"],
        ["walk-v1", "level 1", "0.00", "0.00", "100.00", "4", "4", "cleared"],
    ]
    expect(page.locator(".tile").first).to_contain_text("not human RHAE")
    page.get_by_role("button", name="Level score").click()
    expect(rows.first).to_contain_text("100.00")
    rows.nth(1).get_by_role("link").click()
    shows_step(page, 4)
    page.goto(page.url.partition("#")[0] + "#/run/other")
    expect(page.locator(".heading")).to_contain_text("not human RHAE")


def test_the_code_tab_shows_the_certificate_as_it_was_at_the_step(page, serve, tmp_path):
    def written(revision, source, step):
        report = Backtest(certified=True, checked=step, exact=step, claimed=1)
        yield e.CodeRevised(revision=revision, source=source)
        yield e.WorldModelBacktested(revision=revision, step=step, report=report)

    def played(step, missed=False):
        mismatch = Mismatch(step=step, causes=("the frame differs",)) if missed else None
        yield logs.frame(step)
        check = Check(checked=True, certified=not missed, mismatch=mismatch)
        yield e.StepJudged(step=step, check=check)

    events = [logs.started(), logs.frame(0), *written(1, logs.FIRST_MODEL, 0), *played(1)]
    events += [*written(2, logs.SECOND_MODEL, 1), *played(2), *played(3, missed=True)]
    events += [logs.frame(4), *written(3, "a = 1", 4), *played(5, True), *written(4, "a = 2", 5)]
    page.goto(f"{serve(logs.append(tmp_path, STREAM, events))}#/run/{STREAM}/1/code")
    badge = page.locator(".certificate .badge")
    expect(badge).to_have_text("certified")
    expect(page.locator(".line.added")).to_have_count(1)
    page.keyboard.press("m")
    expect(page.locator(".certificate")).to_contain_text("not certified since step 3, which it mis")
    expect(page.locator(".source")).to_contain_text("PAD_0")
    expect(page.locator(".line.added, .line.removed")).to_have_count(0)
    page.keyboard.press("ArrowLeft")
    expect(badge).to_have_text("certified")
    page.keyboard.press("End")
    expect(page.locator(".about")).to_contain_text("Revision 3 lost its certificate at this step")


def test_costs_attempts_forks_swaps_notes_and_reasoning(page, serve, tmp_path):
    def reply(cost):
        usage = Usage(input=1000)
        return e.ModelReplied(model="m", output=(), reasoning="Go right.", usage=usage, cost=cost)

    opening, *steps = logs.play([4, 6])
    fork = e.EpisodeForked(parent_run="p", parent_stream="s@1", step=0, model="m", policy=Policy())
    swap = e.ModelSwapped(model="large", reason="escalation")
    first, second = (e.NotesRevised(text=text) for text in ("A wall.", "A wall.\nA door."))
    won = e.EpisodeEnded.because("won")
    forked = [logs.started(OTHER), opening, first, fork, reply(None), steps[0], swap, second]
    logs.append(tmp_path, f"{OTHER.game_id}@1", [*forked, *steps[1:], won])
    logs.append(tmp_path, STREAM, [logs.started(), reply(0.5), *logs.play([8, 12]), won])
    retry = [logs.started(attempt=2), reply(1.25), opening, *steps, won]
    address = serve(logs.append(tmp_path, "walk-v1@2", retry), tmp_path)
    page.goto(address)
    expect(column(page, 9)).to_have_text(["unknown", "$1.75"])
    page.goto(f"{address}#/run")
    cells = page.locator("table.games tbody tr").last.locator("td")
    expect(cells).to_contain_text(["walk-v1", "25.00", "100.00", "1 2", "2/2", "10", "$1.75"])
    expect(page.locator("ul.notes")).to_contain_text("Forked, so not a first attempt: other")

    page.goto(f"{address}#/run/walk-v1")
    expect(page.locator(".heading b")).to_have_text("2")
    expect(page.locator(".heading")).to_contain_text("1,000 tokens, cost $1.25")
    expect(page.locator(".reasoning")).to_have_text("Go right.")
    page.goto(f"{address}#/run/other")
    expect(page.locator(".heading")).to_contain_text("builtin → m → large · forked at step 0")
    expect(page.locator(".timeline .legend")).to_contain_text("1 model swap1 fork")
    expect(page.locator(".feed")).to_contain_text("Forked here from s@1 of the run p,")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".feed")).to_contain_text("Model swapped to large (escalation).")
    page.get_by_role("tab", name="notes.md").click()
    expect(page.locator(".line")).to_have_text(["A wall.", "A door."])
    expect(page.locator(".line.added")).to_have_text("A door.")


def test_long_lists_expand(page, serve, tmp_path):
    report = Backtest(checked=70, wrong=tuple(range(1, 71)))
    tested = e.WorldModelBacktested(revision=1, step=0, report=report)
    commit = e.ActionsCommitted(actions=(Action(4),) * 100)
    logs.append(tmp_path, STREAM, [logs.started(), logs.frame(0), tested, commit, logs.frame(1)])
    page.goto(f"{serve(tmp_path)}#/run/walk/1")
    lists = [(".plan", ".chip", 100), (".feed", ".chip", 100), (".feed", "a", 70)]
    for place, item, length in lists:
        expect(page.locator(f"{place} {item}")).to_have_count(60)
        page.locator(place).get_by_role("button", name=f"Show all {length}").click()
        expect(page.locator(f"{place} {item}")).to_have_count(length)
