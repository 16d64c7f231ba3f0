"""Finds the syntax tree of a function of the agent's, or of the libraries that it may import."""

import ast
import linecache
from functools import lru_cache
from pathlib import Path
from types import FunctionType
from typing import Any

from worldmodel.faults import AGENT_FILES

Definition = ast.FunctionDef | ast.Lambda
_LIBRARY = str(Path(__file__).parents[1])


def definition(function: Any) -> Definition | None:
    """Return the function's definition, which the caller must not change, if it can be found."""
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    if code.co_filename not in AGENT_FILES and not code.co_filename.startswith(_LIBRARY):
        return None
    # Expressions share one file name, so each carries its own source.
    source = getattr(function, "source", None) or "".join(linecache.getlines(code.co_filename))
    arguments = code.co_varnames[: code.co_argcount]
    found = [
        node
        for node in _definitions(source).get((code.co_name, code.co_firstlineno), ())
        if tuple(arg.arg for arg in node.args.posonlyargs + node.args.args) == arguments
    ]
    return found[0] if len(found) == 1 else None


@lru_cache(16)
def _definitions(source: str) -> dict[tuple[str, int], list[Definition]]:
    found: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            first_line = min([node.lineno, *(part.lineno for part in node.decorator_list)])
            found.setdefault((node.name, first_line), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found
