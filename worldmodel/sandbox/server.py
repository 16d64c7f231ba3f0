"""A sandbox's main loop. It checks the world model itself, and leaves everything else to forks."""

import os
import select
import sys
from collections.abc import Callable
from functools import partial
from time import monotonic

from worldmodel.faults import describe
from worldmodel.sandbox import wire
from worldmodel.sandbox.branches import answer_branches
from worldmodel.sandbox.forks import SandboxFork
from worldmodel.sandbox.limits import Alarm, Output
from worldmodel.sandbox.peeking import answer_peek
from worldmodel.sandbox.previewing import answer_preview
from worldmodel.sandbox.script_scope import needs_model
from worldmodel.sandbox.scripting import Interpreter
from worldmodel.sandbox.searching import Searcher, answer_experiment, continues
from worldmodel.sandbox.stored_plans import answer_forecast
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace

Operation = Callable[[Workspace, Message], Message]
IN_PLACE: dict[str, Operation] = {"backtest": Workspace.backtest, "check": Workspace.check}
THROWAWAY: dict[str, Operation] = {
    "branches": answer_branches,
    "experiment": answer_experiment,
    "forecast": answer_forecast,
    "peek": answer_peek,
    "preview": answer_preview,
}
# An unfinished search, and the variables of scripts, are dropped after this long without use.
_IDLE_SECONDS = {"search": 600, "python": 1800}


def serve(descriptor: int, printed: int, memory_bytes: int) -> None:
    server, own_pid = _Server(Output(printed), memory_bytes), os.getpid()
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
        self._forks: dict[str, SandboxFork] = {}
        self._last_search: Message = {}
        # How much of the history the scripts' fork has, and whether it must load the source again.
        self._script_steps, self._script_needs_source = 0, False
        # If the last script left no variables, the next one misses none in a new fork.
        self._script_left_nothing = False

    def respond(self, request: Message, blob: bytes) -> Message:
        """The response's `kept_bytes` is the memory of the forks that stay."""
        operation = request["operation"]
        if operation == "forget":
            self._close(*self._forks)
            return {}
        new_helpers = request.get("helpers", "") != self._workspace.helpers.source
        if request["steps"] or "source" in request or new_helpers:
            self._close("search")
        self._script_needs_source |= "source" in request
        self._workspace.update(request, blob)
        if operation in IN_PLACE:
            response = self._answer(partial(IN_PLACE[operation], self._workspace), request)
        else:
            # What a fork learns is lost with it.
            if operation != "python" or (request["world_model"] and needs_model(request["code"])):
                self._workspace.learn()
            self._output.take()
            # A new fork has the world, the history and the source already.
            request = {k: value for k, value in request.items() if k not in ("source", "world")}
            forked = {"search": self._search, "python": self._script}.get(operation, self._once)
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
        fork = self._forks["once"] = SandboxFork(
            lambda request, _: self._answer(operation, request)
        )
        response = fork.ask(request)
        fork.kept_bytes = 0
        return response

    def _search(self, request: Message) -> Message:
        if not continues(request, self._last_search):
            self._close("search")
        if "search" not in self._forks:
            searcher = Searcher(self._workspace)
            self._forks["search"] = SandboxFork(
                lambda request, _: self._answer(searcher.answer, request)
            )
        self._last_search = request
        return self._forks["search"].ask(request)

    def _script(self, request: Message) -> Message:
        workspace, blob = self._workspace, b""
        fresh = "python" not in self._forks and not self._script_left_nothing
        if "python" in self._forks:
            request["steps"], blob = wire.pack_steps(workspace.history[self._script_steps :])
            if self._script_needs_source and workspace.source is not None:
                request["source"] = workspace.source
        else:
            self._forks["python"] = SandboxFork(partial(self._run_script, Interpreter(workspace)))
        response = self._forks["python"].ask(request, blob)
        self._script_steps = len(workspace.history)
        self._script_left_nothing = not response.pop("has_variables", False)
        self._script_needs_source = bool(response.pop("changed_world_model", False))
        if response.get("plans"):
            # The script's own copy of the world model cannot vouch for its plans.
            forecast = request | {"operation": "forecast", "plans": response["plans"]}
            response["plans"] = self._once(forecast).get("plans", [])
        return response | {"fresh": fresh}

    def _run_script(self, interpreter: Interpreter, request: Message, blob: bytes) -> Message:
        self._workspace.update(request, blob)
        self._output.take()
        return self._answer(interpreter.run, request)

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
