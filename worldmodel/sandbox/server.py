"""A sandbox's main loop."""

import os
import sys
from collections.abc import Callable
from functools import partial

from worldmodel.faults import describe
from worldmodel.sandbox import wire
from worldmodel.sandbox.limits import Alarm, Output
from worldmodel.sandbox.scripting import run_script
from worldmodel.sandbox.searching import answer_experiment, answer_search
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace

# Searches and scripts yield the processor to live checks and to other games.
_BACKGROUND_NICENESS = 5


def serve(descriptor: int, memory_bytes: int) -> None:
    os.dup2(1, 2)
    output = Output()
    sys.stdout = sys.stderr = output
    alarm, own_pid = Alarm(), os.getpid()
    workspace = Workspace(alarm, memory_bytes)
    in_place = {"backtest": workspace.backtest, "check": workspace.check}
    forked: dict[str, Callable[[Message], Message]] = {
        "search": partial(answer_search, workspace),
        "experiment": partial(answer_experiment, workspace),
        "peek": workspace.peek,
        "python": lambda request: run_script(workspace, request),
    }

    def answer(operation: Callable[[Message], Message], request: Message) -> bytes:
        try:
            reply = operation(request)
        except BaseException as error:
            reply = {"failure": describe(error)}
        alarm.clear()
        return wire.pack(reply | {"output": output.take()})

    with open(descriptor, "rb") as requests, open(descriptor, "wb", closefd=False) as replies:
        while True:
            request, blob = wire.read(requests)
            workspace.update(request, blob)
            if request["operation"] in in_place:
                reply = answer(in_place[request["operation"]], request)
            else:
                output.take()
                work = partial(answer, forked[request["operation"]], request)
                reply = _in_throwaway(descriptor, work)
            # The agent's code may have forked, and only one process may answer.
            if os.getpid() != own_pid:
                return
            replies.write(reply)
            replies.flush()


def _in_throwaway(host: int, work: Callable[[], bytes]) -> bytes:
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.close(host)
            os.nice(_BACKGROUND_NICENESS)
            own_pid, reply = os.getpid(), work()
            if os.getpid() == own_pid:
                with os.fdopen(writing, "wb") as pipe:
                    pipe.write(reply)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        try:
            message, _ = wire.read(pipe)
        except (EOFError, ValueError):
            # Ending here lets the host clean up, and read where the fork crashed.
            os._exit(1)
    os.waitpid(pid, 0)
    return wire.pack(message)
