"""The board as the player saw it, and what it was told, in a game that is really played."""

import json
import re
import zlib
from base64 import b64decode
from contextlib import chdir

import numpy as np
import pytest
from playwright.sync_api import expect

from arc_agent.watcher import Watcher
from arc_schema.viewer.following import Pending
from arc_schema.viewer.letters import Letters
from configs.schema import Config
from events.run import read_run
from tests.kit import runs
from tests.kit.solutions import SOLUTIONS
from tests.support.scripted import SCRIPTED, commit, write_calls
from tests.viewer.pages import position_of, shows_step
from worldmodel.board import Cell
from worldmodel.board.text import rows_or_sprites


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """With no program, so that the learned rules predict what they can."""
    folder = tmp_path_factory.mktemp("letters") / "run"
    with chdir(folder.parent):
        write_calls(*(commit(action) for level in SOLUTIONS["push-v1"][:2] for action in level))
        runs.start(Config(games=("push",), model=SCRIPTED), folder)
    return folder


def rows_of(document, offset):
    values = np.frombuffer(zlib.decompress(b64decode(document["places"])), "<i4")
    start = sum(board["size"] for board in document["boards"][:offset])
    places = values[start : start + document["boards"][offset]["size"]].reshape(-1, 3).tolist()
    letters = {Cell(x, y): document["looks"][look]["letter"] for x, y, look in places}
    return rows_or_sprites(letters, document["boards"][offset]["lattice"] is not None)


def test_the_letters_are_those_of_the_tiles_that_held_at_each_step(played):
    episode = read_run(played).find("push")
    tiles = [()] * 4 + [(8,)] * 3 + [()] * 3
    letters = Letters(episode, tiles)
    with pytest.raises(Pending):
        letters.document(range(10), seconds=-1)
    document = letters.document(range(10), seconds=60)
    for step in (0, 3, 4, 6, 9):
        shown = Watcher(episode.timeline, tiles[step]).board(step).rows
        assert rows_of(document, step) == shown
    assert json.dumps(document["firsts"])


def test_a_miss_of_the_learned_rules_in_the_players_letters(played, page, publish):
    verdicts = read_run(played).find("push").verdicts.values()
    miss = next(
        verdict.mismatch for verdict in verdicts if verdict.missed and verdict.mismatch.predicted
    )
    column, row, real, expected = re.search(
        r"\[(\d+),(\d+)\] is (.), not (.)", miss.causes[0]
    ).groups()
    site = publish(played)
    page.goto(f"{site}#/run/push/{miss.step}")
    expect(page.locator(".caption")).to_contain_text("miss by the learned rules")
    expect(page.locator(".miss canvas")).to_have_count(3)
    expect(page.locator(".answer")).to_contain_text(f"told about step {miss.step}")
    expect(page.locator(".answer")).to_contain_text(f"[{column},{row}] is {real}, not {expected}")
    pictures = [page.locator(f".letters [data-key='{key}'] canvas") for key in (real, expected)]
    assert len({picture.evaluate("canvas => canvas.toDataURL()") for picture in pictures}) == 2

    told = Watcher(read_run(played).find("push").timeline).board(miss.step).text
    x, width, y, height = map(int, re.search(r"\((\d+)\+(\d+)c,(\d+)\+(\d+)r\)", told).groups())
    pixel = x + width * int(column), y + height * int(row)
    page.locator(".board").hover(position=position_of(page, *pixel))
    expect(page.locator(".readout")).to_contain_text(f"[{column},{row}] is {real} · x {pixel[0]},")
    page.get_by_role("button", name="Letters").click()
    expect(page.locator(".overlay")).to_be_visible()

    page.goto(f"{site}#/run/push/1")
    expect(page.locator(".caption")).to_contain_text("predicted by nobody")
    expect(page.locator(".gap")).to_contain_text("Not predicted.")
    right = next(verdict for verdict in verdicts if verdict.as_predicted)
    page.goto(f"{site}#/run/push/{right.step}")
    expect(page.locator(".caption")).to_contain_text("predicted by the learned rules")


def test_a_finger_reads_a_cell(played, phone, serve):
    phone.goto(f"{serve(played)}#/run/push")
    expect(phone.locator(".letters figure").first).to_be_visible()
    phone.locator(".board").tap(position=position_of(phone, 30, 31))
    expect(phone.locator(".readout")).to_contain_text(re.compile(r"\[\d+,\d+\] is . · x 30, y 31"))


def test_a_queues_answer_is_shown_at_each_of_its_steps(page, address):
    page.goto(f"{address}#/run/walk/0")
    shows_step(page, 0)
    for step, place in [(1, ".body > :last-child"), (2, ".body > :last-child"), (3, ".about")]:
        page.keyboard.press("ArrowRight")
        shows_step(page, step)
        expect(page.locator(f"{place} .answer")).to_contain_text(re.compile("1.3.*3 of 5 run."))
        expect(page.locator(".caption")).to_contain_text("by the program")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".answer")).to_have_count(0)
