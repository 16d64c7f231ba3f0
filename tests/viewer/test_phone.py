"""On a narrow screen, all is readable without scrolling sideways, and the buttons are in reach."""

from playwright.sync_api import expect

from events import types as e
from events.values import Call
from tests.comparing.experiments import write_experiment
from tests.formats import logs
from tests.formats.logs import FIRST_MODEL, STREAM
from tests.viewer.pages import shows_step

FITS = "part => part.scrollWidth <= part.clientWidth && part.getBoundingClientRect().right <= 360"


def test_an_answer_wraps_and_the_buttons_stay_by_the_code(phone, publish, tmp_path):
    call = e.ToolCalled(call=Call(tool="inspect", id="c"), seen_step=0)
    answer = e.ToolAnswered(call_id="c", tool="inspect", text="A long line. " * 30 + "5" * 64)
    code = e.CodeRevised(revision=1, source=FIRST_MODEL * 5)
    events = [logs.started(), logs.frame(0), call, answer, code, logs.frame(1)]
    phone.goto(f"{publish(logs.append(tmp_path / 'run', STREAM, events))}#/run/walk")
    phone.locator(".call summary").tap()
    assert phone.locator(".call pre").evaluate(FITS)
    phone.get_by_role("tab", name="world_model.py").tap()
    phone.locator(".line").nth(60).scroll_into_view_if_needed()
    for button in phone.locator(".steppers button").all():
        expect(button).to_be_in_viewport(ratio=1)
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44
    phone.get_by_role("button", name="Next step").tap()
    shows_step(phone, 1)
    expect(phone.locator(".line").nth(60)).to_be_in_viewport()
    assert phone.locator("html").evaluate(FITS)


def test_intervals_and_two_plays_fit(phone, serve, tmp_path):
    phone.goto(serve(write_experiment(tmp_path / "ablation")))
    intervals = phone.locator("td[data-label='95% interval']")
    expect(intervals).to_have_count(3)
    assert all(interval.evaluate(FITS) for interval in intervals.all())
    phone.get_by_role("link", name="side by side").first.tap()
    expect(phone.locator(".frame-column[data-step]")).to_have_count(2)
    assert phone.locator("html").evaluate(FITS)
