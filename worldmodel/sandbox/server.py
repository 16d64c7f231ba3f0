"""A sandbox's main loop. It checks the world model itself, and leaves everything else to forks."""

import os
import select
import sys
from collections.abc import Callable
from functools import partial
from time import monotonic

from worldmodel.faults import describe
from worldmodel.sandbox import wire
from worldmodel.sandbox.forks import Fork, private_descriptors
from worldmodel.sandbox.limits import Alarm, Output
from worldmodel.sandbox.scripting import run_script
from worldmodel.sandbox.searching import Searcher, answer_experiment, continues
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace

Operation = Callable[[Workspace, Message], Message]
IN_PLACE: dict[str, Operation] = {"backtest": Workspace.backtest, "check": Workspace.check}
THROWAWAY: dict[str, Operation] = {
    "experiment": answer_experiment,
    "python": run_script,
    "peek": Workspace.peek,
}
# An unfinished search is dropped after this long without use.
_IDLE_SECONDS = {"search": 600}


def serve(descriptor: int, memory_bytes: int) -> None:
    os.dup2(1, 2)
    private_descriptors.add(descriptor)
    server, own_pid = _Server(Output(), memory_bytes), os.getpid()
    with open(descriptor, "rb") as requests, open(descriptor, "wb", closefd=False) as responses:
        while True:
            while not select.select([requests], [], [], server.seconds_until_tidying())[0]:
                server.tidy()
            response = server.respond(*wire.read(requests))
            # The agent's code may have forked, and only one process may answer.
            if os.getpid() != own_pid:
                return
            responses.write(wire.pack(response))
            responses.flush()
            server.tidy()


class _Server:
    def __init__(self, output: Output, memory_bytes: int) -> None:
        self._output = sys.stdout = sys.stderr = output
        self._workspace = Workspace(Alarm(), memory_bytes)
        self._forks: dict[str, Fork] = {}
        self._last_search: Message = {}

    def respond(self, request: Message, blob: bytes) -> Message:
        """The response's `kept_bytes` is the memory of the forks that stay."""
        operation = request["operation"]
        if operation == "forget":
            self._close(*self._forks)
            return {}
        if request["steps"] or "source" in request:
            self._close("search")
        self._workspace.update(request, blob)
        if operation in IN_PLACE:
            response = self._answer(partial(IN_PLACE[operation], self._workspace), request)
        else:
            self._output.take()
            # A new fork has the history and the source already.
            request = {name: value for name, value in request.items() if name != "source"}
            forked = {"search": self._search}.get(operation, self._once)
            response = forked(request | {"steps": []})
        return response | {"kept_bytes": sum(fork.kept_bytes for fork in self._forks.values())}

    def seconds_until_tidying(self) -> float | None:
        ends = [fork.used_at + _IDLE_SECONDS[name] for name, fork in self._forks.items()]
        return max(min(ends) - monotonic(), 0) if ends else None

    def tidy(self) -> None:
        """Close the forks that have ended or been idle too long. No response waits for this."""
        for name, fork in list(self._forks.items()):
            if not fork.kept_bytes or monotonic() >= fork.used_at + _IDLE_SECONDS[name]:
                self._close(name)

    def _once(self, request: Message) -> Message:
        operation = partial(THROWAWAY[request["operation"]], self._workspace)
        fork = self._forks["once"] = Fork(lambda request, _: self._answer(operation, request))
        response = fork.ask(request)
        fork.kept_bytes = 0
        return response

    def _search(self, request: Message) -> Message:
        if not continues(request, self._last_search):
            self._close("search")
        if "search" not in self._forks:
            searcher = Searcher(self._workspace)
            self._forks["search"] = Fork(lambda request, _: self._answer(searcher.answer, request))
        self._last_search = request
        return self._forks["search"].ask(request)

    def _answer(self, operation: Callable[[Message], Message], request: Message) -> Message:
        try:
            response = operation(request)
        except BaseException as error:
            response = {"failure": describe(error)}
        self._workspace.alarm.clear()
        return response | {"output": self._output.take()}

    def _close(self, *names: str) -> None:
        for name in names:
            if fork := self._forks.pop(name, None):
                fork.close()
