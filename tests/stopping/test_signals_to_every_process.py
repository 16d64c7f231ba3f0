"""The real command on a Ray of its own, stopped as schedulers stop a job."""

import os
import signal
import stat
import tempfile
from pathlib import Path

import pytest

from arc_common.private_folders import private_folder
from arc_schema.runs.replaying import replay
from configs.schema import Config
from events.run import read_run
from tests.kit import runs
from tests.kit.commands import command, in_background, is_gone, kill_family, until
from tests.kit.kills import frames_logged, outcome, processes

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def temporary(monkeypatch):
    """The commands' own temporary folder, with a path short enough for Ray to use it too."""
    with tempfile.TemporaryDirectory(prefix="", dir="/tmp") as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


def terminate_all(driver, temporary):
    family = driver.children(recursive=True)
    kill_family(driver, signal.SIGTERM)
    printed = driver.stdout.read()
    assert driver.wait() == 130 and "Traceback" not in printed, printed
    until(lambda: all(map(is_gone, family)), 5)
    assert [*temporary.iterdir(), *Path().rglob("*.sock")] == []
    return printed


def test_a_run_stops_in_order_in_play_and_as_ray_starts_and_resumes_to_the_same_end(temporary):
    with in_background("run", "-g", "push", "-o", "run") as driver:
        until(lambda: frames_logged("run") > 12)
        assert {stat.S_IMODE(made.stat().st_mode) for made in temporary.iterdir()} == {0o700}
        assert any(temporary.glob("*/ray"))
        assert "Next: arc-schema resume run" in terminate_all(driver, temporary)
    assert read_run("run").find("push").ending.cause == "stopped"
    with in_background("resume", "run") as driver:
        until(lambda: any(temporary.glob("*/ray")))
        assert "arc-schema resume run" in terminate_all(driver, temporary)
    assert runs.resume(Path("run")) and (checked := replay(Path("run"))).ok
    assert outcome(checked.run) == outcome(runs.start(Config(games=["push"]), Path("calm")))


def test_an_experiment_stops_in_order(temporary):
    Path("e.toml").write_text('[arms.a]\nmodel = "external"\n[arms.b]\nmodel = "external"\n')
    with in_background("experiment", "e.toml", "-g", "maze", "--trials", 1, "-o", "out") as driver:
        for run in ("out/a/1", "out/b/1"):
            until(lambda run=run: frames_logged(run) or driver.poll() is not None)
        assert "the same command again" in terminate_all(driver, temporary)
    assert {read_run(f"out/{arm}/1").find("maze").ending.cause for arm in "ab"} == {"stopped"}


def test_a_killed_driver_takes_its_processes_along_and_its_files_go_later(temporary, monkeypatch):
    with in_background("run", "-m", "external", "-g", "maze", "-o", "run") as driver:
        until(lambda: frames_logged("run"))
        assert command("tool", "run", "maze", "run_python", '{"code": "1"}').returncode == 0
        family = driver.children(recursive=True)
        assert processes(driver, "sandbox")
        os.kill(driver.pid, signal.SIGKILL)
        until(lambda: all(map(is_gone, family)), 10)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with private_folder() as later:
        assert [*temporary.iterdir(), *Path().rglob("*.sock")] == [later]
