"""N+RGD, the planner in PushWorld's repository. Without caps it takes the whole machine."""

import math
import resource
import subprocess

MEMORY_BYTES = 2 << 30


def run_rival(program, file, puzzle, seconds):
    """Its time is processor time, so that a busy machine does not count against it."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(seconds), math.ceil(seconds)))

    before = _children_seconds()
    ended = subprocess.run([program, "N+RGD", file], capture_output=True, text=True, preexec_fn=cap)
    plan, spent = ended.stdout.strip(), _children_seconds() - before
    solved = set(plan) <= set("LRUD") and puzzle.is_solved_by(plan) and spent <= seconds
    return {"solved": solved, "length": len(plan) * solved, "seconds": round(spent, 2)}


def _children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
