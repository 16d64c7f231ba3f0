"""Forks, and the fork server with real sandboxes as its workers."""

import asyncio
import os
import signal
from hashlib import sha256
from pathlib import Path

import psutil
import pytest

from arc_common.packages import ROOT
from arc_common.processes.fork_server import STOP_SIGNALS, ForkServer
from arc_common.processes.forks import Fork, ForkEnded, in_fork
from arc_common.processes.worker import Worker
from arc_common.user_code import UserCodeFailed
from tests.kit.commands import until
from worldmodel.sandbox.client import sandbox_server

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
SETTINGS = {"confined": False, "memory_bytes": 2**28, "modules": {}}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    yield (server := sandbox_server())
    server.close()


def test_work_in_a_fork_leaves_no_trace_and_its_death_is_an_error():
    kept = [1]
    assert in_fork(kept.pop) == 1 and kept == [1]
    for dying in (lambda: os._exit(0), lambda: 1 / 0):
        with pytest.raises(ForkEnded):
            in_fork(dying)


def test_a_later_fork_does_not_keep_an_earlier_one_alive():
    first, second = (Fork(lambda requests, replies: replies.send(requests.recv())) for _ in "12")
    first.close()
    second.requests.send("still here")
    assert second.replies.recv() == "still here"
    second.close()


def test_a_server_outlasts_stop_signals_and_clears_everything_away_when_it_is_closed(server):
    pid, connection, output = server.fork(SETTINGS)
    with connection, output:
        worker = psutil.Process(pid)
        until(lambda: Path(worker.cwd()).name == str(pid))
        home = Path(worker.cwd()).parent
        for stop in STOP_SIGNALS:
            worker.parent().send_signal(stop)
            worker.send_signal(stop)
        server.close()
    assert not worker.is_running() and not home.exists()


def test_a_server_that_was_killed_is_started_again(server):
    async def main():
        first = await Worker.start(server, SETTINGS)
        psutil.Process(first.pid).parent().kill()
        second = await Worker.start(server, SETTINGS)
        os.kill(second.pid, signal.SIGKILL)
        return await first.close(), await second.close()

    assert asyncio.run(main()) == ("its process ended", "its process was killed by SIGKILL")


def test_a_server_that_cannot_start_is_an_error():
    with pytest.raises(ChildProcessError):
        ForkServer(["-Sc", "pass"], {}).fork({})


def test_running_out_of_memory_is_told_by_the_type_and_not_by_the_words():
    assert UserCodeFailed.of(MemoryError()).about("the game").out_of_memory
    assert not UserCodeFailed.of(ValueError("MemoryError")).out_of_memory


def test_the_log_has_a_digest_of_a_plugins_file(play):
    episode = play(model="plugin:tests.support.plugins:Snoop", games=["maze"]).find("maze")
    digest = sha256((ROOT / "tests/support/plugins.py").read_bytes()).hexdigest()
    assert episode.resolved[episode.model].settings == {"digest": digest}
