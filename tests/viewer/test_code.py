"""Diffs: what they are set against, how they are copied, and a call's edits."""

import pytest
from playwright.sync_api import expect

from events import types as e
from events.values import Call
from tests.formats import logs
from tests.formats.logs import FIRST_MODEL, SECOND_MODEL, STREAM

REPAIRED = SECOND_MODEL.replace("STRIDE = 4", "STRIDE = 2")


@pytest.fixture
def site(publish, tmp_path):
    """The repair has a typo, which an edit then mends."""
    edits = [{"old": "    return mni(state", "new": '    # "8" is a wall\n    return min(state'}]
    events = [logs.started(), logs.frame(0), e.CodeRevised(revision=1, source=FIRST_MODEL)]
    events += [logs.frame(1), e.CodeRevised(revision=2, source=REPAIRED.replace("min", "mni"))]
    for given in (edits, [{"old": 1}]):
        call = Call(tool="write_code", arguments={"edits": given})
        events.append(e.ToolCalled(call=call, seen_step=1))
    events.append(e.CodeRevised(revision=3, source=REPAIRED))
    return publish(logs.append(tmp_path / "run", STREAM, events))


def test_a_repair_is_shown_whole_and_copies_as_working_code(page, site):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{site}#/run/walk/1/code")
    expect(page.locator(".toolbar")).to_contain_text("since revision 1")
    expect(page.locator(".line.removed")).to_have_text(["STRIDE = 4", "return state + STRIDE"])
    expect(page.locator(".folded")).to_have_count(1)
    page.locator(".source").select_text()
    page.keyboard.press("ControlOrMeta+c")
    assert page.evaluate("navigator.clipboard.readText()") == REPAIRED.rstrip()

    page.get_by_role("tab", name="Thinking").click()
    edited, malformed = page.locator(".call").first, page.locator(".call").last
    expect(edited.locator(".line.removed")).to_have_text("return mni(state")
    expect(edited.locator(".line.added")).to_have_text(['# "8" is a wall', "return min(state"])
    expect(malformed.locator("pre")).to_have_text('[{"old":1}]')
