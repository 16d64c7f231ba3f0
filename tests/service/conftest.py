import pytest

from actors.in_process import in_process
from configs.loading import amend
from configs.schema import Config
from tests.kit import runs
from tests.service.runs import FOLDER
from tests.service.server import KEY, Service


@pytest.fixture
def mode():
    return "online"


@pytest.fixture
def service(no_settings_from_outside, monkeypatch, tmp_path, mode):
    service = Service(tmp_path / "recordings", competition=mode == "competition")
    monkeypatch.setenv("ARC_API_KEY", KEY)
    monkeypatch.setenv("ARC_BASE_URL", service.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield service
    service.stop()


@pytest.fixture
def config(service, mode):
    settings = {
        "mode": mode,
        "service": {"base_url": service.url, "requests_per_minute": 600_000},
        "limits": {"retry_seconds": 0.001, "max_retries": 3},
    }
    return amend(Config(), settings)


@pytest.fixture
def play(config):
    """Stands in for the suite's own `play`, so that no test here can reach the real service."""

    def play(player, hosting=in_process, folder=FOLDER, **settings):
        return runs.start(amend(amend(config, player), settings), folder, hosting=hosting)

    return play
