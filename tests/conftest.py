import gc
import os
import sys

import pytest
from hypothesis import settings

from actors.ray_runtime import ray_runtime
from configs.loading import amend
from configs.schema import Config
from tests.kit import runs
from worldmodel.sandbox.client import sandbox_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Dozens of actors and commands start, and each would compile the whole source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Looking for garbage among the imports would take a quarter of the collection's time."""
    gc.disable()
    try:
        return (yield)
    finally:
        # What was imported stays, and scanning it again and again would slow every test.
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture go to one worker: those of a file, and all that use Ray."""
    for item in items:
        group = "ray" if "shared_ray" in item.fixturenames else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    # Runs of real processes go first, so that no worker ends the suite alone with one.
    items.sort(key=lambda item: item.path.parent.name not in ("recovery", "cli", "models"))


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch, tmp_path):
    """Neither the developer's keys nor their .env may steer a test to a real service."""
    for name in list(os.environ):
        if name.startswith(("ARC_", "ANTHROPIC_", "OPENAI_", "OPERATION_MODE", "ENVIRONMENTS_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    # No test server uses TLS, and each SDK client would otherwise load every root certificate.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))


@pytest.fixture(scope="session")
def lasting_fork_server():
    fork_server = sandbox_server()
    close, fork_server.close = fork_server.close, lambda: None
    yield fork_server
    close()


@pytest.fixture(autouse=True)
def one_fork_server(monkeypatch, lasting_fork_server):
    """A fork server takes half a second to start. Tests that need their own override this."""
    monkeypatch.setattr("worldmodel.host.pool.sandbox_server", lambda: lasting_fork_server)


@pytest.fixture(scope="session")
def shared_ray():
    """One embedded Ray. While it is up, `arc_schema.run` and `launch.start` use it."""
    with ray_runtime():
        yield


@pytest.fixture
def play(tmp_path):
    """play(**config) runs the real loop without Ray into tmp_path/"run", and gives its Run."""

    def play(folder="run", **config):
        return runs.start(amend(Config(), config), tmp_path / folder)

    return play
