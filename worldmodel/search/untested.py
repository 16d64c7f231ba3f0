"""Finds the first step of a plan that relies on code which history never ran."""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import CodeType

from worldmodel.contract import Action, DecodedStep
from worldmodel.faults import WORLD_MODEL_FILE, Json, source_line
from worldmodel.loading import Program
from worldmodel.rivals import Rival, thread

# A function entered, or a jump from one offset to another.
Branch = tuple[CodeType, int, int]
_ENTERED, _FURTHER_LINES = -1, 3


def first_untested(
    program: Program, rival: Rival, history: Sequence[DecodedStep], plan: Sequence[Action]
) -> Json | None:
    """Runs on fresh instances, since a warm cache in the model would hide its branches."""
    with _tracing() as taken:
        model, state = deque(thread(program, rival, history), maxlen=1)[0]
        tested = len(taken)
        for number, action in enumerate(plan, 1):
            state = model.step(state, action)
            if not model.is_goal(state):
                model.is_dead(state)
            if len(taken) > tested:
                line, *others = dict.fromkeys(map(_line, list(taken)[tested:]))
                also = {other: source_line(other) for other in others[:_FURTHER_LINES]}
                return {"step": number, "line": line, "source": source_line(line), "also": also}
    return None


@contextmanager
def _tracing() -> Iterator[dict[Branch, None]]:
    """The branches taken, in the order of their first use."""
    monitoring, events = sys.monitoring, sys.monitoring.events
    tool, taken = monitoring.COVERAGE_ID, dict[Branch, None]()
    # A code object hashes all of its contents, so most calls get by with its id.
    seen: set[tuple[int, int, int]] = set()

    def note(code: CodeType, offset: int, target: int = _ENTERED) -> object:
        if code.co_filename != WORLD_MODEL_FILE:
            return monitoring.DISABLE
        if (branch := (id(code), offset, target)) not in seen:
            seen.add(branch)
            taken[code, offset, target] = None
        return None

    monitoring.use_tool_id(tool, "untested rules")
    monitoring.register_callback(tool, events.BRANCH, note)
    monitoring.register_callback(tool, events.PY_START, note)
    monitoring.set_events(tool, events.BRANCH | events.PY_START)
    try:
        yield taken
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)


def _line(branch: Branch) -> int:
    code, offset, _ = branch
    lines = (line for start, end, line in code.co_lines() if start <= offset < end)
    return next(lines, None) or code.co_firstlineno
