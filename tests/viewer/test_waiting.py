"""`view` in a run's first seconds."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from arc_schema.runs.run_lock import locked
from arc_schema.viewer import waiting
from tests.formats import logs


def test_it_waits_for_as_long_as_a_driver_holds_the_folder(tmp_path, monkeypatch):
    (run := tmp_path / "run").mkdir()
    monkeypatch.setattr(waiting, "_SECONDS_TO_START", 0)
    with ThreadPoolExecutor() as pool, locked(run):
        viewing = pool.submit(waiting.wait_to_begin, run)
        for _ in range(2):
            with pytest.raises(TimeoutError):
                viewing.result(0.2)
            (run / "events.db").touch()
        logs.write_play(run, [4, 6])
        viewing.result(20)


def test_it_waits_a_little_for_the_folder(cli, tmp_path, monkeypatch):
    run = tmp_path / "run"
    monkeypatch.setattr(waiting.time, "sleep", lambda _: logs.write_play(run, [4, 6]))
    code, _, errors = cli("view", run, "--static", tmp_path / "pages")
    assert (code, errors) == (0, f"Waiting for {run} to begin.\n")


def test_what_nothing_is_starting_is_refused(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(waiting, "_SECONDS_TO_START", 0.1)
    code, _, errors = cli("view", tmp_path / "mistyped")
    assert code == 2 and "not a run" in errors
