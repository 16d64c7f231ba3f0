"""Rewrites a function that says whether a goal holds into one that says how far it is from holding.

`all` and `and` become sums, `any` and `or` become minima, and each comparison becomes a distance.
The result refers to a GoalDistance under the name `_goal`.
"""

import ast
import copy
from collections.abc import Callable

from worldmodel.search.sources import Definition

_OPPOSITES = {"Eq": "NotEq", "In": "NotIn", "Lt": "GtE", "Gt": "LtE"}
_OPPOSITES |= {opposite: name for name, opposite in _OPPOSITES.items()}
_SET_METHODS = {"issubset": "LtE", "issuperset": "GtE"}
# `_owed` sums the conditions that must all hold, and `_best` is the nearest way to return early.
_FRAME = """
def rewritten():
    _owed, _best = 0.0, float("inf")
    try:
        pass
    except Exception:
        pass
    return _best if _best < float("inf") else _owed + 1
"""


def rewritten(original: Definition) -> ast.Module:
    """Return a module that defines the function `rewritten`, with the original's arguments."""
    node = copy.deepcopy(original)
    body: list[ast.stmt] = node.body if isinstance(node.body, list) else [ast.Return(node.body)]
    module = ast.parse(_FRAME)
    function = module.body[0]
    assert isinstance(function, ast.FunctionDef) and isinstance(function.body[1], ast.Try)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    # The caller copies the default values from the original function.
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    function.args = node.args
    function.body[1].body = _Statements().visit(ast.Module(body, [])).body
    for part in ast.walk(module):
        ast.copy_location(part, original)
    return module


class _Statements(ast.NodeTransformer):
    def __init__(self) -> None:
        self._in_while = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        # Here a `return` may be all that ends the loop, so it is never skipped.
        outer, self._in_while = self._in_while, True
        self.generic_visit(node)
        self._in_while = outer
        return node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        answer = _constant_returned(node.body[0])
        if answer is None or node.orelse or self._in_while:
            return self.generic_visit(node)
        if answer:
            distance = _distance(node.test, True)
            code = f"_best = min(_best, _owed + {distance})\nif _best <= _owed: return _best"
            return ast.parse(code).body
        return ast.parse(f"_owed += {_distance(node.test, False)}").body

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        if node.value is None or _constant_returned(node) is False:
            return ast.parse("return _best if _best < float('inf') else _owed + 1").body
        return ast.parse(f"return min(_best, _owed + {_distance(node.value, True)})").body


def _constant_returned(node: ast.stmt) -> bool | None:
    if isinstance(node, ast.Return) and isinstance(node.value, ast.Constant):
        return bool(node.value.value)
    return None


def _distance(node: ast.expr, wanted: bool) -> str:
    """Write an expression for how far `node` is from having the wanted truth."""
    text = ("" if wanted else "not ") + ast.unparse(node)
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return _distance(operand, not wanted)
        case ast.BoolOp(operator, values):
            combine = "every" if isinstance(operator, ast.And) == wanted else "either"
            conditions = ", ".join(f"lambda: {_distance(value, wanted)}" for value in values)
            return f"_goal.{combine}({conditions})"
        case ast.IfExp(test, body, orelse):
            return f"({_distance(body, wanted)} if {_code(test)} else {_distance(orelse, wanted)})"
        case ast.Compare(left, [operator], [right]) if type(operator).__name__ in _OPPOSITES:
            name = type(operator).__name__
            text = text if wanted else f"not ({ast.unparse(node)})"
            return _compare(text, name if wanted else _OPPOSITES[name], _code(left), _code(right))
        case ast.Compare(left, [first, *others], [middle, *rest]) if others:
            halves: list[ast.expr] = [ast.Compare(left, [first], [middle])]
            halves.append(ast.Compare(middle, others, rest))
            return _distance(ast.BoolOp(ast.And(), halves), wanted)
        case ast.Call() if distance := _call_distance(node, wanted, text):
            return distance
    return f"_goal.truth({text!r}, {_code(node)}, {wanted})"


def _call_distance(node: ast.Call, wanted: bool, text: str) -> str:
    total = "all" if wanted else "any"
    match node:
        case ast.Call(ast.Name("bool"), [inner], []):
            return _distance(inner, wanted)
        case ast.Call(ast.Name("all" | "any" as name), [items], []):
            each = _each(items, lambda item: _distance(item, wanted), text, wanted)
            return f"sum({each})" if name == total else f"min({each}, default=1.0)"
        case ast.Call(ast.Attribute(owner, name), [] | [_] as given, []) if name == total:
            return f"_goal.cells({text!r}, {_code(given[0] if given else owner)}, {wanted})"
        case ast.Call(ast.Attribute(_, "array_equal"), [left, right], []) if wanted:
            return f"_goal.cells({text!r}, _goal.equal({_code(left)}, {_code(right)}), True)"
        case ast.Call(ast.Attribute(owner, name), [other], []) if wanted and name in _SET_METHODS:
            return _compare(text, _SET_METHODS[name], _code(owner), f"set({_code(other)})")
        case ast.Call(ast.Attribute(owner, "isdisjoint"), [other], []) if wanted:
            common = f"[_item for _item in {_code(other)} if _item in {_code(owner)}]"
            return f"_goal.truth({text!r}, {common}, False)"
        case ast.Call(function, arguments, keywords) if wanted:
            given_text = ", ".join(map(ast.unparse, [function, *arguments, *keywords]))
            return f"_goal.call({text!r}, {given_text})"
    return ""


def _each(items: ast.expr, distance: Callable[[ast.expr], str], text: str, wanted: bool) -> str:
    if isinstance(items, ast.GeneratorExp | ast.ListComp):
        return f"[{distance(items.elt)}{''.join(map(_clause, items.generators))}]"
    return f"[_goal.truth({text!r}, _item, {wanted}) for _item in {_code(items)}]"


def _clause(loop: ast.comprehension) -> str:
    conditions = "".join(f" if {_code(condition)}" for condition in loop.ifs)
    return f" for {ast.unparse(loop.target)} in {_code(loop.iter)}{conditions}"


def _compare(text: str, relation: str, left: str, right: str) -> str:
    return f"_goal.compare({text!r}, {relation!r}, {left}, {right})"


def _code(node: ast.expr) -> str:
    return f"({ast.unparse(node)})"
