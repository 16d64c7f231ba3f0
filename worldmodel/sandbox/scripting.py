"""Runs the agent's scripts. Their variables last for as long as the fork that they run in."""

import ast
import builtins
from collections.abc import Hashable, Iterable
from types import CodeType, FunctionType
from typing import Any

from worldmodel.faults import SCRIPT_FILE, compile_source, describe
from worldmodel.keys import StateKey
from worldmodel.sandbox.forks import FORK_BYTES
from worldmodel.sandbox.script_scope import history_names, world_model_names
from worldmodel.sandbox.wire import Message
from worldmodel.sandbox.workspace import Workspace
from worldmodel.search.coverage import with_nested
from worldmodel.search.problem import memory_used

_MOST_PLANS, _LONGEST_PLAN = 8, 1000


class Interpreter:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._scope: dict[str, Any] = {}
        self._provided: dict[str, Any] = {}
        self._plans: list[list[str]] = []
        self._first_plan = self._memory_before = 0

    def run(self, request: Message) -> Message:
        """Run a script. What it stored or assigned before it failed is kept."""
        seconds = request["seconds"]
        self._plans, self._first_plan = [], request["first_plan"]
        self._memory_before = self._memory_before or memory_used()
        before, response = self._world_model(), Message()
        self._workspace.alarm.set(seconds, f"the script ran for over {seconds:g} s")
        codes: list[CodeType] = []
        try:
            codes = _compiled(request["code"])
            self._execute(codes, request["world_model"])
        except BaseException as error:
            _leave_out_earlier_scripts(error, codes)
            response["failure"] = describe(error)
        response["not_kept"] = [
            name
            for name, value in self._provided.items()
            if not callable(value) and self._scope.get(name, value) is not value
        ]
        if self._variables():
            response["has_variables"] = True
            response["kept_bytes"] = memory_used() - self._memory_before + FORK_BYTES
            response["changed_world_model"] = self._world_model() != before
        return response | {"plans": self._plans}

    def _execute(self, codes: list[CodeType], with_world_model: bool) -> None:
        scope = self._scope
        kept = [value.__code__ for value in scope.values() if _is_script_function(value)]
        inner = [inner for code in codes + kept for inner in with_nested(code)]
        mentioned = {name for code in inner for name in code.co_names}
        provided = history_names(self._workspace) | {"__builtins__": vars(builtins)}
        if with_world_model:
            provided |= world_model_names(self._workspace, mentioned)
            provided["store_plan"] = self._store_plan
        variables = self._variables()
        scope.clear()
        scope |= variables | provided
        scope |= {name: value for name, value in variables.items() if callable(provided.get(name))}
        self._provided = provided
        for code in codes:
            if (value := eval(code, scope)) is not None:
                print(value)

    def _variables(self) -> dict[str, Any]:
        """A script may replace a helper function, but data such as `grid` stay up to date."""
        provided = self._provided
        return {
            name: value
            for name, value in self._scope.items()
            if name not in provided or (callable(provided[name]) and value is not provided[name])
        }

    def _store_plan(self, actions: Iterable[Any]) -> str:
        plan = [str(self._workspace.action(action)) for action in actions]
        if not 0 < len(plan) <= _LONGEST_PLAN or len(self._plans) >= _MOST_PLANS:
            raise ValueError(f"store up to {_MOST_PLANS} plans, of 1 to {_LONGEST_PLAN} actions")
        self._plans.append(plan)
        return f"p{self._first_plan + len(self._plans) - 1}"

    def _world_model(self) -> Hashable:
        """Freeze this fork's world model. If a script changes it, it is loaded again."""
        if self._workspace.source is None or self._workspace.on_learned_rules:
            return None
        try:
            rival = self._workspace.backtester.survivors[0]
            names = rival.model.names
            own = {name: value for name, value in names.items() if not name.startswith("__")}
            codes = [value.__code__ for value in own.values() if isinstance(value, FunctionType)]
            return StateKey()((rival.state, own)), tuple(map(id, codes))
        except Exception:
            # What cannot be compared counts as changed.
            return object()


def _compiled(source: str) -> list[CodeType]:
    """As in a notebook, a last expression is compiled apart, so that its value can be printed."""
    whole, tree = compile_source(source, SCRIPT_FILE), ast.parse(source)
    if not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
        return [whole]
    return [
        compile(ast.Module(tree.body[:-1], []), SCRIPT_FILE, "exec"),
        compile(ast.Expression(last.value), SCRIPT_FILE, "eval"),
    ]


def _is_script_function(value: Any) -> bool:
    return isinstance(value, FunctionType) and value.__code__.co_filename == SCRIPT_FILE


def _leave_out_earlier_scripts(error: BaseException, codes: list[CodeType]) -> None:
    """Their line numbers would be taken for this script's, so the error is placed at the call."""
    present = {id(inner) for code in codes for inner in with_nested(code)}
    link = error.__traceback__
    while link and (following := link.tb_next):
        code = following.tb_frame.f_code
        if code.co_filename == SCRIPT_FILE and id(code) not in present:
            link.tb_next = following.tb_next
        else:
            link = following
