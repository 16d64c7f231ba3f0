"""The real command, in processes of its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from events.log import Log
from tests.kit.worlds import ROOT

COMMAND = [sys.executable, "-m", "arc_schema"]


def environment():
    return os.environ | {"PYTHONPATH": str(ROOT)}


def command(*arguments, stdin=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=environment(),
        timeout=300,
    )


@contextmanager
def in_background(*arguments):
    process = psutil.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=environment(),
        start_new_session=True,
    )
    try:
        yield process
    finally:
        kill_family(process)
        process.stdout.close()
        process.wait()


def kill_family(process, number=signal.SIGKILL):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def logged(folder, kind):
    with Log(folder) as log:
        return [record.event for record in log.read() if isinstance(record.event, kind)]
