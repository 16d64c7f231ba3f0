"""Where a search spends its CPU time.

python -m benchmarks.search_profile CASES [EDGES]

The stack is sampled, since a tracing profiler would overstate every small function. The search runs
in this process, on one core.
"""

import signal
import sys
import traceback
from collections import Counter
from dataclasses import asdict

from benchmarks.search_cases import LARGE, cases
from worldmodel.faults import WORLD_MODEL_FILE
from worldmodel.host.history import pack_steps
from worldmodel.host.requests import SearchRequest
from worldmodel.sandbox.limits import Alarm
from worldmodel.sandbox.searching import Searcher
from worldmodel.sandbox.workspace import Workspace

SAMPLE_SECONDS = 0.004


def owner(frame):
    """Name the world model's function that the search called, or else the search's own part."""
    for caller, _ in reversed(list(traceback.walk_stack(frame))):
        code = caller.f_code
        if code.co_filename.endswith("goal_distance.py"):
            return "derived guidance"
        if code.co_filename == WORLD_MODEL_FILE:
            return code.co_name
    return "the search itself"


def profile(case, at, method, edges):
    workspace, (steps, blob) = Workspace(Alarm(), 2**32), pack_steps(case.timeline[: at + 1])
    request = asdict(SearchRequest(seconds=900, max_edges=edges, method=method, workers=1))
    request |= {"steps": steps, "source": case.source, "step_seconds": 60}
    workspace.update(request, blob)
    samples, searcher = Counter(), Searcher(workspace)
    signal.signal(signal.SIGPROF, lambda _, frame: samples.update([owner(frame)]))
    signal.setitimer(signal.ITIMER_PROF, SAMPLE_SECONDS, SAMPLE_SECONDS)
    report = searcher.answer(request)
    signal.setitimer(signal.ITIMER_PROF, 0)
    workspace.alarm.clear()
    searcher.close_coverage()
    shares = ", ".join(f"{name} {n / samples.total():.0%}" for name, n in samples.most_common(6))
    seconds, length = samples.total() * SAMPLE_SECONDS, len(report.get("plan", ()))
    print(f"{case.name} at {at}, {method}: {seconds:.1f} s, {length} actions; {shares}", flush=True)


if __name__ == "__main__":
    for name, at in LARGE:
        for method in ("bfs", "auto"):
            profile(cases(sys.argv[1])[name], at, method, int([*sys.argv, 200_000][2]))
