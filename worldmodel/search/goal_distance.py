"""Guidance that is derived from the goal's own code: how far a state is from satisfying it."""

import reprlib
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from worldmodel.contract import State
from worldmodel.search import distances
from worldmodel.search.goal_rewriting import rewritten
from worldmodel.search.sources import definition

_MOST_CONDITIONS_TOLD, _MOST_FUNCTIONS = 4, 256
_brief = reprlib.Repr(maxlevel=3, maxlist=8, maxtuple=8, maxset=8, maxfrozenset=8, maxother=60).repr


class GoalDistance:
    """Call it with a state. Where the goal's code cannot be read, every state is 1 away."""

    every, either = staticmethod(distances.every), staticmethod(distances.either)
    equal = staticmethod(np.equal)

    def __init__(self, is_goal: Callable[[State], object]) -> None:
        # An expression of the agent's comes wrapped, and the wrapper has nothing to measure.
        self._is_goal = getattr(is_goal, "__wrapped__", is_goal)
        self._rewritten: dict[FunctionType, Callable[..., float] | None] = {}
        self._unmet: list[str] | None = None

    def __call__(self, state: State) -> float:
        try:
            return float(self.call("", self._is_goal, state))
        except Exception:
            return 1.0

    def unmet(self, state: State) -> list[str]:
        """Describe the conditions of the goal that fail in this state, with the values involved."""
        unmet = self._unmet = list[str]()
        self(state)
        self._unmet = None
        distinct = list(dict.fromkeys(unmet))
        more = len(distinct) - _MOST_CONDITIONS_TOLD
        return distinct[:_MOST_CONDITIONS_TOLD] + [f"{more} more conditions fail"] * (more > 0)

    # The rewritten code calls the methods below. `text` is the source of the condition.

    def call(self, text: str, function: Any, /, *arguments: Any, **keywords: Any) -> float:
        if isinstance(function, MethodType):
            function, arguments = function.__func__, (function.__self__, *arguments)
        if isinstance(function, FunctionType):
            if function not in self._rewritten and len(self._rewritten) < _MOST_FUNCTIONS:
                self._rewritten[function] = self._rewrite(function)
            if measure := self._rewritten.get(function):
                return measure(*arguments, **keywords)
        return self.truth(text, function(*arguments, **keywords), True)

    def compare(self, text: str, relation: str, left: Any, right: Any) -> float:
        distance = distances.compare(relation, left, right)
        if distance and self._unmet is not None:
            self._tell(text, f"{_brief(left)} against {_brief(right)}")
        return distance

    def truth(self, text: str, value: Any, wanted: bool) -> float:
        distance = float(not value) if wanted else distances.falsity(value)
        if distance and self._unmet is not None:
            self._tell(text, "" if isinstance(value, bool) else f"the value is {_brief(value)}")
        return distance

    def cells(self, text: str, array: Any, wanted: bool) -> float:
        distance = distances.cells(array, wanted)
        if distance and self._unmet is not None:
            self._tell(text, f"{distance:g} cells are wrong")
        return distance

    def _tell(self, text: str, values: str) -> None:
        if self._unmet is not None and text not in ("", "False"):
            self._unmet.append(f"`{text[:120]}` fails" + (f": {values[:240]}" if values else ""))

    def _rewrite(self, function: FunctionType) -> Callable[..., float] | None:
        code = function.__code__
        try:
            if (node := definition(function)) is None:
                return None
            cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
            names = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
            names["_goal"] = self
            # Under the original's file name, the sandbox's alarm can stop it.
            exec(compile(rewritten(node), code.co_filename, "exec", dont_inherit=True), names)
        except (SyntaxError, ValueError):
            return None
        measure: FunctionType = names["rewritten"]
        measure.__defaults__, measure.__kwdefaults__ = (
            function.__defaults__,
            function.__kwdefaults__,
        )
        return measure
