"""A case is a folder with a world model, a recorded history and the expected results.

The folder above it holds `reference.py`, a plain loop with no sandbox, limits or parent links.
"""

import gc
import json
import runpy
import time
from contextlib import suppress
from functools import cache, cached_property
from itertools import count
from pathlib import Path

import psutil

from arc_schema.analysis.local_sandboxes import ModelCode, local_sandboxes
from arc_schema.formats.recordings import read_recording
from configs.schema import SandboxSettings

# Levels that are too large for breadth-first search: the case, and the step at which each begins.
LARGE = (("sk48", 14), ("s5i5", 39))
HISTORY = "history.recording.jsonl.gz"


class Case:
    def __init__(self, folder):
        self.folder, self.name = folder, folder.name
        self.source = (folder / "world_model.py").read_text()
        self.searches = json.loads((folder / "expected.json").read_text())["searches"]

    @cached_property
    def timeline(self):
        return read_recording(self.folder / HISTORY)[0].timeline

    def sandboxes(self, at=None, **settings):
        timeline = self.timeline if at is None else self.timeline[: at + 1]
        return local_sandboxes(ModelCode(self.source), timeline, SandboxSettings(**settings))

    def reference_backtest(self):
        """Return the CPU seconds of the reference's backtest."""
        reference, model, history = self._reference()
        return _cpu_timed(reference["backtest"], model, history)[0]

    def reference_search(self, at, most_states=None):
        """Return the CPU seconds and the edges of the reference's search."""
        reference, model, history = self._reference()
        start, _ = reference["backtest"](model, history[: at + 1])
        if most_states:
            actions, calls = model["actions"], count()
            model["actions"] = lambda state: actions(state) if next(calls) < most_states else ()
        seconds, report = _cpu_timed(reference["search"], model, start, history[at].legal)
        return seconds, report["edges"]

    def _reference(self):
        reference = runpy.run_path(self.folder.parent / "reference.py")
        names = {"Action": reference["Action"]}
        exec(compile(self.source, "world_model.py", "exec"), names)
        return reference, names, list(reference["read_history"](self.folder / HISTORY))


@cache
def cases(folder):
    found = sorted(Path(folder).glob("*/expected.json"))
    if not found:
        raise SystemExit(f"{folder} holds no cases")
    return {path.parent.name: Case(path.parent) for path in found}


async def sandbox_timed(awaitable):
    """Return the CPU seconds of this process and its sandboxes in a call, and its result."""
    before = _cpu_seconds()
    result = await awaitable
    return _cpu_seconds() - before, result


def _cpu_seconds():
    seconds, root = 0, psutil.Process()
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _cpu_timed(function, *arguments):
    # The benchmark's own objects would otherwise slow the reference's garbage collection.
    gc.freeze()
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, result
