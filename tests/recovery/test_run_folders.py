"""The files in a run's folder: who may read and write them, and that a user's edits are kept."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import pytest

import arc_schema
from arc_schema import BadInput
from arc_schema.runs import launch
from configs.schema import Config
from tests.kit import runs
from tests.support.fixtures import without_ray
from tests.support.scripted import SCRIPTED, code, commit, write_calls

__all__ = ["without_ray"]
RUN, COPIES = Path("run"), Path("run/maze-v1@1")
FIRST, SECOND = (f"def step(state, action): return state  # {n}\n" for n in (1, 2))
MORE = [{"limits": {"max_actions": 2}}]


@pytest.fixture(autouse=True)
def script():
    notes = ("write_notes", {"text": "one"}), ("write_notes", {"text": "two"})
    write_calls(code(FIRST), notes[0], commit("4"), code(SECOND), notes[1], commit("4"))


@pytest.fixture
def halfway(without_ray):
    launch.start(Config(model=SCRIPTED, games=("maze",), limits={"max_actions": 1}), RUN)


@pytest.fixture
def no_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def copies():
    return {file.name: file.read_text() for file in COPIES.iterdir()}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_a_resume_keeps_an_edited_copy_and_brings_the_others_up_to_date(halfway):
    (COPIES / "world_model.py").write_text("mine")
    (COPIES / "notes.md").unlink()
    runs.resume(RUN)
    assert copies() == {"world_model.py": "mine", "latest_world_model.py": FIRST, "notes.md": "one"}
    runs.resume(RUN, MORE)
    assert copies() == {
        "world_model.py": "mine",
        "latest_world_model.py": SECOND,
        "notes.md": "two",
    }


def test_a_replay_writes_nothing(halfway):
    def files():
        return {file: file.read_bytes() for file in RUN.rglob("*") if file.is_file()}

    (COPIES / "notes.md").write_text("mine")
    (COPIES / "world_model.py").unlink()
    before = files()
    assert arc_schema.replay(RUN).ok and files() == before


def test_no_other_user_can_read_or_write_a_run_its_fork_or_an_experiment(no_umask, without_ray):
    def while_live(_):
        for path in Path("new").rglob("*"):
            with suppress(FileNotFoundError):
                modes[path] = mode(path)

    modes, options = {}, {"model": SCRIPTED, "max_actions": 1}
    arc_schema.run("new/run", games="maze", **options)
    Path("new/fork").mkdir()
    arc_schema.fork("new/run", "maze", 1, "new/fork", max_actions=2)
    Path("plan.toml").write_text("[arms.a]")
    arc_schema.experiment("plan.toml", "new/out", games="maze", progress=while_live, **options)
    while_live(None)

    assert {mode(f"new/{name}") for name in ("run", "fork", "out", "out/a/1")} == {0o700}
    assert mode("new") == 0o755 and mode("new/fork/maze-v1@1/notes.md") == 0o600
    # A socket is reached through a private folder of its own.
    assert [path for path in modes if modes[path] & 0o022 and path.suffix != ".sock"] == []


def test_a_folder_that_is_in_use_keeps_its_readers_and_loses_its_other_writers(no_umask, play):
    RUN.mkdir()
    (RUN / "plan.txt").touch()
    play(model=SCRIPTED, games=["maze"], limits={"max_actions": 1})
    assert [mode(path) for path in (RUN, RUN / "events.db", COPIES)] == [0o755, 0o600, 0o700]


def test_a_folder_that_all_users_share_is_refused_and_left_as_it_is(play):
    RUN.mkdir()
    RUN.chmod(0o1777)
    with pytest.raises(BadInput, match="other users share it"):
        play(model=SCRIPTED, games=["maze"])
    assert mode(RUN) == 0o1777 and not any(RUN.iterdir())
