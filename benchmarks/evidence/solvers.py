"""Finds where a player wrote a solver of its own, by the rule that README.md states."""

import ast
from collections.abc import Iterator

from benchmarks.evidence.plays import Play

_TAKES = {"pop", "popleft", "heappop"}
_ADDS = {"append", "appendleft", "extend", "add", "heappush"}


def own_solvers(play: Play) -> dict[int, tuple[int, str]]:
    """For each level with one, from 1: the first call that ran it, and the line that shows it."""
    found, solvers = dict[int, tuple[int, str]](), set[str]()
    for number, call in enumerate(play.calls, 1):
        if call.tool != "run_python" or call.refused:
            continue
        for statement in (each for source in call.code.values() for each in _statements(source)):
            sign = next(_signs(statement, solvers), None)
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                (solvers.add if sign else solvers.discard)(statement.name)
            elif sign:
                found.setdefault(call.level + 1, (number, ast.unparse(sign).splitlines()[0][:60]))
    return found


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []


def _signs(statement: ast.stmt, solvers: set[str]) -> Iterator[ast.AST]:
    for node in ast.walk(statement):
        match node:
            case ast.Call() if _called(node) in solvers:
                yield node
            case ast.While() | ast.For() if _refills_what_it_works_through(node):
                yield node
            case ast.FunctionDef(name) if name in map(_called, ast.walk(node)):
                yield node


def _called(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def _refills_what_it_works_through(loop: ast.AST) -> bool:
    taken, added, stored = set[str](), set[str](), set[str]()
    for node in ast.walk(loop):
        match node:
            case ast.For(iter=source) | ast.comprehension(iter=source):
                taken.add(_collection(source))
            case ast.AugAssign(ast.Name(name)):
                added.add(name)
            case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                stored.add(name)
            case ast.Call(function, arguments) if (verb := _called(node)) in _TAKES | _ADDS:
                owners = arguments if verb.startswith("heap") else [*ast.iter_child_nodes(function)]
                (taken if verb in _TAKES else added).update(map(ast.unparse, owners[:1]))
    # A search by layers builds the next layer, which then takes the place of the last.
    for node in ast.walk(loop):
        if isinstance(node, ast.Assign) and (replaced := _names(*node.targets) & taken):
            if _names(node.value) & (added | (stored - replaced)):
                return True
            loops = [each for each in ast.walk(node.value) if isinstance(each, ast.comprehension)]
            if len(loops) > 1 and _collection(loops[0].iter) in replaced:
                return True
    return bool(taken & added)


def _collection(source: ast.expr) -> str:
    return ast.unparse(source).removesuffix(".items()").removesuffix(".values()")


def _names(*nodes: ast.expr) -> set[str]:
    """The variables in these expressions, unless an expression is only one item of a variable."""
    whole = (node for node in nodes if not _is_item(node))
    return {each.id for node in whole for each in ast.walk(node) if isinstance(each, ast.Name)}


def _is_item(node: ast.expr) -> bool:
    return isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice)
