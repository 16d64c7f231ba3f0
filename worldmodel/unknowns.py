"""Reads a model's rival rules from its source, without running it."""

import ast
import dis
import math
from collections.abc import Iterable, Iterator
from itertools import product
from types import CodeType
from typing import Any

from worldmodel.faults import ContractError

MAX_COMBINATIONS = 256
Unknowns = dict[str, list[Any]]
Values = dict[str, Any]


def read_unknowns(tree: ast.Module, code: CodeType) -> tuple[Unknowns, Unknowns]:
    """Those fitted on the whole history, and those fitted on each level."""
    stores = list(_globals(code, "STORE", top_level=True))
    overall, per_level = (_read(tree, name, stores) for name in ("UNKNOWNS", "LEVEL_UNKNOWNS"))
    for name in overall.keys() & per_level.keys():
        raise ContractError(f"{name} is in both UNKNOWNS and LEVEL_UNKNOWNS")
    for name, line in stores:
        if name in overall or name in per_level:
            raise ContractError(f"{name} is declared as an unknown, so it cannot be assigned", line)
    count = math.prod(len(values) for values in (overall | per_level).values())
    if count > MAX_COMBINATIONS:
        raise ContractError(f"the unknowns have {count} combinations; at most {MAX_COMBINATIONS}")
    return overall, per_level


def combinations(unknowns: Unknowns) -> list[Values]:
    """In declared order: the first name varies slowest."""
    return [dict(zip(unknowns, values, strict=True)) for values in product(*unknowns.values())]


def _read(tree: ast.Module, name: str, stores: list[tuple[str, int | None]]) -> Unknowns:
    lines = [line for stored, line in stores if stored == name]
    if not lines:
        return {}
    problem = ContractError(
        f'{name} must be assigned once, at the top level, as a literal: {{"NAME": [value, value]}}',
        lines[-1],
    )
    literals = [
        node.value
        for node in tree.body
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        if isinstance(target, ast.Name) and target.id == name
    ]
    if len(lines) != 1 or len(literals) != 1:
        raise problem
    try:
        declared = ast.literal_eval(literals[0])
    except (ValueError, TypeError):
        raise problem from None
    if not isinstance(declared, dict) or not all(map(_is_declaration, declared.items())):
        raise problem
    return {unknown: list(values) for unknown, values in declared.items()}


def _is_declaration(item: tuple[Any, Any]) -> bool:
    name, values = item
    named = isinstance(name, str) and name.isidentifier()
    return named and isinstance(values, list | tuple) and len(values) > 0


def globals_needed(code: CodeType, source: str, names: Iterable[str]) -> set[str]:
    """Those of the names that the code uses as globals, and does not define itself."""
    if not (mentioned := {name for name in names if name in source}):
        return mentioned
    loaded, stored = (
        {name for name, _ in _globals(code, verb, top_level=True)} for verb in ("LOAD", "STORE")
    )
    return mentioned & loaded - stored


def _globals(code: CodeType, verb: str, top_level: bool) -> Iterator[tuple[str, int | None]]:
    for instruction in dis.get_instructions(code):
        operation = instruction.opname
        if operation == f"{verb}_GLOBAL" or (top_level and operation == f"{verb}_NAME"):
            yield instruction.argval, instruction.positions and instruction.positions.lineno
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals(constant, verb, top_level=False)
