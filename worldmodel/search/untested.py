"""Finds the steps that rely on code which history never ran."""

import dis
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from types import CodeType

from events.actions import Action
from worldmodel.backtest import Backtester, thread
from worldmodel.board.rules import Unknown
from worldmodel.board.touches import touched
from worldmodel.contract import DecodedStep, State, WorldModel
from worldmodel.faults import WORLD_MODEL_FILE, Json, source_line
from worldmodel.loading import Program
from worldmodel.rivals import Rival
from worldmodel.search.guesses import Guesses, GuessingStep

# A function entered, or a condition and its outcome. A condition is known by its place in the
# source, because Python compiles some twice, such as that of a `while`.
Branch = tuple[CodeType, dis.Positions | None, bool]
Jump = tuple[int, int, int]
_ENTERED, _FURTHER_LINES = -1, 3
_PLUMBING = ("COPY", "EXTENDED_ARG", "TO_BOOL")


def first_untested(
    program: Program, rival: Rival, history: Sequence[DecodedStep], plan: Sequence[Action]
) -> Json | None:
    """Runs on fresh instances, since a warm cache in the model would hide its branches."""
    with _tracing() as tracer:
        model, state = tracer.follow(program, rival, history)
        for number, action in enumerate(plan, 1):
            if isinstance(state := model.step(state, action), Unknown):
                break
            # Nearing the goal takes new branches of is_goal, and those are no rules of the game.
            if number < len(plan):
                model.is_dead(state)
            if taken := tracer.take():
                line, *others = dict.fromkeys(map(_line, taken))
                also = {other: source_line(other) for other in others[:_FURTHER_LINES]}
                return {"step": number, "line": line, "source": source_line(line), "also": also}
    return None


@contextmanager
def guessing(
    backtester: Backtester, history: Sequence[DecodedStep]
) -> Iterator[tuple[WorldModel, State, GuessingStep]]:
    """A fresh world model, its state, and a step that names its untested branches and letters."""

    def step(state: State, action: Action) -> tuple[State, Guesses]:
        tracer.take()
        after = model.step(state, action)
        if not isinstance(after, Unknown):
            model.is_dead(after)
        letters = touched(state, after).keys() - backtester.touched
        return after, frozenset([*tracer.take(), *letters])

    with _tracing() as tracer:
        model, state = tracer.follow(backtester.program, backtester.believed()[0], history)
        yield model, state, step


class _Tracer:
    def __init__(self) -> None:
        self._tested: set[Branch] = set()
        # A code object hashes all of its contents, so most calls get by with its id.
        self._seen: set[Jump] = set()
        self._taken: dict[Jump, Branch] = {}

    def follow(
        self, program: Program, rival: Rival, history: Sequence[DecodedStep]
    ) -> tuple[WorldModel, State]:
        """Return the present state. The branches on the way to it count as tested."""
        present = deque(thread(program, rival, history), maxlen=1)[0]
        self._tested.update(self.take())
        return present

    def take(self) -> list[Branch]:
        """The untested branches since the last call, in the order of their first use."""
        taken, self._taken = self._taken, {}
        self._seen.difference_update(taken)
        return list(taken.values())

    def note(self, code: CodeType, offset: int, target: int = _ENTERED) -> object:
        if code.co_filename != WORLD_MODEL_FILE:
            return sys.monitoring.DISABLE
        if (jump := (id(code), offset, target)) not in self._seen:
            if not (branch := _branch(code, offset, target)):
                return sys.monitoring.DISABLE
            self._seen.add(jump)
            if branch not in self._tested:
                self._taken[jump] = branch
        return None


@contextmanager
def _tracing() -> Iterator[_Tracer]:
    monitoring, events = sys.monitoring, sys.monitoring.events
    tool, tracer = monitoring.COVERAGE_ID, _Tracer()
    monitoring.use_tool_id(tool, "untested rules")
    monitoring.register_callback(tool, events.BRANCH, tracer.note)
    monitoring.register_callback(tool, events.PY_START, tracer.note)
    monitoring.set_events(tool, events.BRANCH | events.PY_START)
    try:
        yield tracer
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
