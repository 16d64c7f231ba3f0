from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from arc_schema.runs.run_lock import locked
from arc_schema.viewer.static import write_static
from tests.formats.logs import write_story
from tests.kit.browser import CHROMIUM, chromium, serving
from tests.support.fixtures import cli, without_ray

__all__ = ["cli", "without_ray"]

expect.set_options(timeout=20_000)
# The page polls once a second, and the tests have no time to wait for that.
QUICK_POLLS = """const wait = setTimeout;
window.setTimeout = (action, delay) => wait(action, delay >= 1000 ? delay / 10 : delay);"""


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    return write_story(tmp_path_factory.mktemp("runs") / "story")


@pytest.fixture(scope="session")
def address(story):
    with serving(story) as served:
        yield served


@pytest.fixture
def live_run(tmp_path):
    """An empty folder, locked as a driver locks it."""
    (folder := tmp_path / "run").mkdir()
    with locked(folder):
        yield folder


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *runs: servers.enter_context(serving(*runs))


@pytest.fixture(params=["served", "from disk"])
def publish(request, serve, tmp_path):
    """Gives the address of a run's pages, or of two runs'."""

    def write(run, compare=None):
        return write_static(run, tmp_path / "shared pages", compare).as_uri()

    return serve if request.param == "served" else write


@pytest.fixture
def phone(browser, serve):
    page = browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True)
    yield page
    page.close()


# Not for the session: Playwright holds an event loop open, which other tests would trip over.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("no chromium on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def expected_errors():
    return ["net::ERR_CONNECTION"]


@pytest.fixture
def page(browser, serve, expected_errors):
    """Asks for `serve` so that it closes before its servers do."""
    page = browser.new_page(viewport={"width": 1366, "height": 900})
    page.add_init_script(QUICK_POLLS)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    page.close()
    assert not [
        error for error in errors if not any(words in str(error) for words in expected_errors)
    ]
