"""Finds the branches of `step` that a search never ran.

Python reports each instruction once and then runs it at full speed again, so this costs the search
next to nothing. The marks are kept in memory that forked workers share.
"""

import ast
import linecache
import mmap
import sys
from collections.abc import Iterator
from itertools import accumulate
from types import CodeType, FunctionType
from typing import Any

from worldmodel.faults import WORLD_MODEL_FILE, Json, source_line

# The name of the step function, in our format and in Schema's.
_ROOTS = ("step", "predict")
_TOOL, _INSTRUCTION_BYTES, _MOST_TOLD = 3, 2, 8
Place = tuple[int, int]


class Coverage:
    """`names` are the world model's globals. Only one Coverage can be open in a process."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._codes = _reached_from_step(names)
        ends = list(accumulate((len(code.co_code) for code in self._codes), initial=0))
        self._starts = dict(zip(map(id, self._codes), ends, strict=False))
        self._ran = mmap.mmap(-1, ends[-1] + 1)
        sys.monitoring.use_tool_id(_TOOL, "branches that never ran")
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.INSTRUCTION, self._mark)
        for code in self._codes:
            sys.monitoring.set_local_events(_TOOL, code, sys.monitoring.events.INSTRUCTION)

    def close(self) -> None:
        for code in self._codes:
            sys.monitoring.set_local_events(_TOOL, code, 0)
        sys.monitoring.free_tool_id(_TOOL)

    def never_ran(self) -> list[Json]:
        """List the branches whose condition was tested, but which were never taken."""
        ran: dict[Place, bool] = {}
        for code in self._codes:
            for number, (line, _, column, _) in enumerate(code.co_positions()):
                if line is not None and column is not None:
                    marked = self._ran[self._starts[id(code)] + number * _INSTRUCTION_BYTES]
                    ran[line, column] = ran.get((line, column), False) or bool(marked)
        found: list[Json] = []
        for node in ast.walk(ast.parse("".join(linecache.getlines(WORLD_MODEL_FILE)))):
            if isinstance(node, ast.If) and any(_within(ran, [node.test])):
                for block, when in ((node.body, "true"), (node.orelse, "false")):
                    if block and (marks := _within(ran, block)) and not any(marks):
                        line = node.lineno
                        found.append({"line": line, "source": source_line(line), "never": when})
        return sorted(found, key=lambda branch: branch["line"])[:_MOST_TOLD]

    def _mark(self, code: CodeType, offset: int) -> object:
        self._ran[self._starts[id(code)] + offset] = 1
        return sys.monitoring.DISABLE


def _within(ran: dict[Place, bool], nodes: list[Any]) -> list[bool]:
    first = nodes[0].lineno, nodes[0].col_offset
    last = nodes[-1].end_lineno, nodes[-1].end_col_offset
    return [marked for place, marked in ran.items() if first <= place < last]


def _reached_from_step(names: dict[str, Any]) -> list[CodeType]:
    """Return the code of `step`, and of every function or method that it names, directly or not."""
    named = list(names.items())
    named += [
        item for kind in names.values() if isinstance(kind, type) for item in vars(kind).items()
    ]
    codes: dict[str, list[CodeType]] = {}
    for name, value in named:
        if isinstance(value, FunctionType) and value.__code__.co_filename == WORLD_MODEL_FILE:
            codes.setdefault(name, []).extend(with_nested(value.__code__))
    reached = [code for name in _ROOTS for code in codes.pop(name, ())]
    for code in reached:
        reached.extend(other for name in code.co_names for other in codes.pop(name, ()))
    return list({id(code): code for code in reached}.values())


def with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)
