import asyncio
import os
import signal
import threading
from pathlib import Path

import pytest

import arc_schema
from arc_schema import read_run
from arc_schema.runs.run_lock import is_live

pytestmark = pytest.mark.usefixtures("without_ray")
SPENDER = "plugin:tests.support.plugins:Spender"
WAITING = {"model": "external", "games": "maze"}


def test_async_runs_overlap_and_cancelling_one_stops_it_in_order():
    async def main():
        begun, threads = asyncio.Event(), set()

        def progress(update):
            threads.add(threading.current_thread())
            begun.set()

        waiting = asyncio.create_task(arc_schema.run_async("first", progress=progress, **WAITING))
        await begun.wait()
        second = await arc_schema.run_async("second", model=SPENDER, games="maze", max_actions=2)
        assert second.games[0].actions == 2 and is_live(Path("first"))
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting
        assert read_run("first").find("maze").ending.cause == "stopped"
        assert threads == {threading.current_thread()}
        with pytest.raises(arc_schema.BadInput, match="already holds a run"):
            await arc_schema.run_async("first")
        return await arc_schema.resume_async("first", model=SPENDER, max_actions=1)

    assert asyncio.run(main()).games[0].actions == 1


def test_the_blocking_api_works_inside_a_running_loop_and_an_interrupt_stops_it():
    def interrupt(update):
        if update.phase == "deliberating":
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    async def notebook_cell():
        stopped = arc_schema.run("run", progress=interrupt, seed=3, **WAITING)
        return stopped, arc_schema.resume("run", model=SPENDER, max_actions=1)

    # As in Jupyter, and unlike under asyncio.run, Ctrl-C raises KeyboardInterrupt in the cell.
    loop = asyncio.new_event_loop()
    stopped, resumed = loop.run_until_complete(notebook_cell())
    loop.close()
    assert (stopped.games[0].cause, resumed.games[0].actions) == ("stopped", 1)
    assert read_run("run").config["seed"] == 3


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_stops_the_run_in_order_and_the_callers_handler_comes_back(number):
    def send(update):
        if update.phase == "deliberating":
            os.kill(os.getpid(), number)

    before = signal.signal(number, print)
    report = arc_schema.run("run", progress=send, **WAITING)
    assert signal.signal(number, before) is print
    assert report.games[0].cause == "stopped"


def test_the_seed_flag_changes_what_builtin_tries(cli):
    def actions(folder, seed):
        cli(
            "run", "-g", "maze", "-c", "no-world-model", "--max-actions", 6, "--seed", seed, *folder
        )
        return [step.action for step in read_run(folder[1]).find("maze").timeline]

    assert actions(("-o", "a"), 1) == actions(("-o", "b"), 1) != actions(("-o", "c"), 2)
