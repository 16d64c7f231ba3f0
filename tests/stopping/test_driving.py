"""Stops and failures that leave no report."""

import asyncio
import errno
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from actors.in_process import in_process
from actors.recorder import Recorder
from arc_common.errors import Fault
from arc_schema.runs import launch
from configs.schema import Config
from events.log import LogWriter
from events.run import read_run

WAITING = Config(model="external", games=["maze"])


def test_a_signal_while_the_actors_host_starts_is_a_stop_and_leaves_nothing():
    @contextmanager
    def hosting(address):
        os.kill(os.getpid(), signal.SIGTERM)
        with in_process(address) as host:
            yield host

    with pytest.raises(KeyboardInterrupt):
        launch.start(WAITING, Path("run"), hosting=hosting)
    assert not Path("run").exists()


def test_a_stop_does_not_wait_for_ever_for_an_actor_that_is_gone(monkeypatch):
    def lose_the_recorder_and_stop(update):
        if update.phase == "deliberating":
            patch.setattr(Recorder, "handle", lambda *_: asyncio.Event().wait())
            os.kill(os.getpid(), signal.SIGTERM)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("arc_schema.runs.driving._STOP_SECONDS", 0.1)
        launch.start(WAITING, Path("run"), lose_the_recorder_and_stop, in_process)
    assert read_run("run").find("maze").ending is None


def test_a_full_disk_is_reported_with_the_way_to_go_on(play, monkeypatch):
    prepare = LogWriter._prepare

    def with_little_room(log):
        prepare(log)
        log._db.execute("PRAGMA max_page_count = 7")

    monkeypatch.setattr(LogWriter, "_prepare", with_little_room)
    with pytest.raises(Fault, match=r"full.*Make room.*`arc-schema resume .*run`"):
        play(games=["push"])


def test_so_is_one_that_has_no_room_for_temporary_files():
    def hosting(address):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(Fault, match=r"No space left.*Make room.*the same command again"):
        launch.start(WAITING, Path("run"), hosting=hosting)
