"""Finds the first step of a plan that relies on code which history never ran."""

import dis
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from types import CodeType

from events.actions import Action
from worldmodel.backtest import thread
from worldmodel.contract import DecodedStep
from worldmodel.faults import WORLD_MODEL_FILE, Json, source_line
from worldmodel.loading import Program
from worldmodel.rivals import Rival

# A function entered, or a condition and its outcome. A condition is known by its place in the
# source, because Python compiles some twice, such as that of a `while`.
Branch = tuple[CodeType, dis.Positions | None, bool]
_ENTERED, _FURTHER_LINES = -1, 3
_PLUMBING = ("COPY", "EXTENDED_ARG", "TO_BOOL")


def first_untested(
    program: Program, rival: Rival, history: Sequence[DecodedStep], plan: Sequence[Action]
) -> Json | None:
    """Runs on fresh instances, since a warm cache in the model would hide its branches."""
    with _tracing() as taken:
        model, state = deque(thread(program, rival, history), maxlen=1)[0]
        tested = len(taken)
        for number, action in enumerate(plan, 1):
            state = model.step(state, action)
            # Nearing the goal takes new branches of is_goal, and those are no rules of the game.
            if number < len(plan):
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
        if (jump := (id(code), offset, target)) not in seen:
            seen.add(jump)
            if branch := _branch(code, offset, target):
                taken[branch] = None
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


def _branch(code: CodeType, offset: int, target: int) -> Branch | None:
    """None for a loop that goes on or ends, since one more round is no new rule."""
    if target == _ENTERED:
        return code, None, True
    if offset not in (conditions := _conditions(code)):
        return None
    operand, jump = conditions[offset]
    jumps_if_true = jump.opname.endswith(("IF_TRUE", "IF_NONE"))
    return code, operand.positions, (target == jump.argval) == jumps_if_true


@cache
def _conditions(code: CodeType) -> dict[int, tuple[dis.Instruction, dis.Instruction]]:
    """Each conditional jump by its offset, after the instruction that gives the value it tests."""
    listed = [each for each in dis.get_instructions(code) if each.opname not in _PLUMBING]
    return {pair[1].offset: pair for pair in pairwise(listed) if "JUMP_IF" in pair[1].opname}


def _line(branch: Branch) -> int:
    code, place, _ = branch
    return (place and place.lineno) or code.co_firstlineno
