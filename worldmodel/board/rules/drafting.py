"""Writes learned rules out as a world model: their tables, and the mechanics that they use."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

from worldmodel.board.cells import Cell
from worldmodel.board.rules.learned import LearnedRules
from worldmodel.board.rules.mechanics import Mechanics

_NAMES = {"avatar": "AVATAR", "tables": "RULES", "counters": "COUNTERS"}
# The variables whose values come from the tables.
_LOOKED_UP = ("way", "how", "kind", "name")
_NOTES = {
    "key": "what each action does",
    "click": "what a click on each letter does",
    "aim": "the avatar steps toward a click",
    "meet": "a mover and the letter that it meets",
    "stride": "how far the avatar steps",
    "whole": "whether joined cells move as one",
    "pull": "whether a letter behind the avatar follows it",
    "carry": "whether the avatar goes on from a letter",
    "leave": "what a letter becomes when it is left; '' removes it",
    "take": "what a letter becomes when it is entered",
    "look": "the letter that a thing shows afterwards",
    "face": "quarter turns from the way of the step",
    "front": "quarter turns from the facing to the front",
    "use": "an action and the letter ahead",
    "reach": "a clicked letter, and how far away a cell may change with it",
    "flip": "what a click turns each letter into",
    "step": "what letters do by themselves",
}
_STEP = """\
def step(b, action):
    events, moves, after = ['step'], [], b
    try:
        after = act(b, action, events, moves)
        return {settled}
    except LookupError:
        return {unknown}"""


def draft(rules: LearnedRules) -> str:
    """The source of a world model that predicts as the rules do."""
    mechanics = rules.mechanics
    words = set(_words([mechanics.tables, mechanics.counters]))
    head = [
        "# None, or no entry, means unknown. A list gives the answer by facts, which must agree."
    ]
    head += ["USE_BOARD = True", f"AVATAR = {mechanics.avatar!r}", "RULES = {"]
    for topic, table in mechanics.tables.items():
        head.append(
            f"    # {_NOTES.get(topic, 'what every cell of a letter becomes on this event')}"
        )
        head += _wrapped(f"{topic!r}: {{", table)
    head.append("}")
    if mechanics.counters:
        head += [
            "COUNTERS = {",
            *(f"    {k!r}: {v!r}," for k, v in mechanics.counters.items()),
            "}",
        ]
    settled, dies = "settle(after, events, moves)", "die" in words
    step = _STEP.format(
        settled=f"after if is_dead(after) else {settled}" if dies else settled,
        unknown="after if after is not b and is_goal(after) else UNKNOWN"
        if rules.goals
        else "UNKNOWN",
    )
    parts = ["\n".join(head), step]
    if rules.goals:
        rivals = [f"    # This fits too: {goal.expression}" for goal in rules.goals[1:]]
        parts.append(
            "\n".join(["def is_goal(b):", *rivals, f"    return {rules.goals[0].expression}"])
        )
    if dies:
        parts.append("def is_dead(b):\n    return 'dead' in b.values")
    return "\n\n\n".join([*parts, *_functions(mechanics, words)]) + "\n"


def _wrapped(opening: str, table: dict[Any, Any]) -> list[str]:
    lines = [f"    {opening}"]
    for item in (f"{_literal(subject)}: {_literal(entry)}, " for subject, entry in table.items()):
        if len(lines[-1] + item) > 100:
            lines.append("        ")
        lines[-1] += item
    lines[-1] = lines[-1].removesuffix(", ") + "},"
    return [line.rstrip() for line in lines]


def _literal(value: Any) -> str:
    if isinstance(value, Cell):
        return f"Cell({value.x}, {value.y})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple | list):
        items = ", ".join(map(_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return repr(value)


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value[:4] if value.startswith(("has ", "had ")) else value
    elif isinstance(value, dict | tuple | list):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _words(item)


def _functions(mechanics: Mechanics, words: set[str]) -> list[str]:
    """The methods that `act` and `settle` still call once the unused branches are gone."""
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(Mechanics))).body
    methods = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    names, pruner = ["act", "settle"], _Pruner(mechanics, words)
    for name in names:
        used = (n.id for n in ast.walk(pruner.visit(methods[name])) if isinstance(n, ast.Name))
        names += [other for other in dict.fromkeys(used) if other in methods and other not in names]
    return [ast.unparse(ast.fix_missing_locations(methods[name])) for name in names]


class _Pruner(ast.NodeTransformer):
    """Turns a method into a function without annotations, or branches that cannot be taken."""

    def __init__(self, mechanics: Mechanics, words: set[str]) -> None:
        self._mechanics, self._words = mechanics, words
        entries = [entry for table in mechanics.tables.values() for entry in table.values()]
        self._has_facts = any(type(entry) is list for entry in entries)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.args.args, node.returns = [ast.arg(arg.arg) for arg in node.args.args[1:]], None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        assert node.value is not None
        return ast.Assign([node.target], self.visit(node.value))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id == "self":
            return ast.Name(_NAMES.get(node.attr, node.attr))
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        both = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And)
        never = self._never(node.test.values[0] if both else node.test)  # type: ignore[attr-defined]
        self.generic_visit(node)
        return node.orelse if never else node

    def _never(self, test: ast.expr) -> bool:
        match test:
            case ast.Compare(ast.Constant(topic), [ast.In()], [ast.Attribute(attr="tables")]):
                return topic not in self._mechanics.tables
            case ast.Compare(
                ast.Name(name) | ast.Subscript(ast.Name(name)), [ast.Eq()], [ast.Constant(word)]
            ):
                return name in _LOOKED_UP and word not in self._words
            case ast.Compare(_, [ast.Is()], [ast.Name("list")]):
                return not self._has_facts
            case ast.Attribute(attr="counters"):
                return not self._mechanics.counters
        return False
