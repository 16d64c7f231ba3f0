"""Turns source into world models. This runs the player's code, so only sandboxes call it."""

import ast
import copy
import sys
from types import ModuleType
from typing import Any

from worldmodel import schema_format
from worldmodel.board import BoardReader, adapter
from worldmodel.board.drawing import Learned
from worldmodel.contract import WorldModel
from worldmodel.faults import WORLD_MODEL_FILE, ContractError, compile_source
from worldmodel.helper_module import forget_helpers
from worldmodel.unknowns import Values, combinations, read_unknowns

_FUNCTIONS = (
    *("step", "ground", "render", "is_goal", "is_dead"),
    *("observe", "actions", "key", "heuristic"),
)
_MODULE = "world_model"


class Program:
    """A compiled world model. Each combination of its unknowns is a module of its own."""

    def __init__(self, source: str) -> None:
        self._code = compile_source(source, WORLD_MODEL_FILE)
        tree = ast.parse(source)
        self._in_schema_format = schema_format.is_used_by(tree)
        self.tiles = adapter.declared_tiles(tree)
        self.overall: list[Values] = [{}]
        self.per_level: list[Values] = [{}]
        if "UNKNOWNS" in source:
            self.overall, self.per_level = map(combinations, read_unknowns(tree, self._code))

    def reader(self) -> BoardReader | None:
        """A fresh reader of frames, if the world model is on the board."""
        return None if self.tiles is None else BoardReader(self.tiles)

    def instance(
        self, values: Values, reader: BoardReader | None = None, learned: Learned | None = None
    ) -> WorldModel:
        if self._in_schema_format:
            return schema_format.adapt(lambda preset: self._run(values, preset))
        names = self._run(values, {})
        functions = {name: names[name] for name in _FUNCTIONS if callable(names.get(name))}
        if "step" not in functions:
            raise ContractError("the model must define the function step(state, action)")
        model = WorldModel(names, **functions)
        return adapter.adapt(model, reader, {} if learned is None else learned) if reader else model

    def _run(self, values: Values, preset: dict[str, Any]) -> dict[str, Any]:
        module = ModuleType(_MODULE)
        vars(module).update(adapter.predefined() | preset | copy.deepcopy(values))
        # Dataclasses look their module up while the class is being made.
        sys.modules[_MODULE] = module
        forget_helpers()
        exec(self._code, vars(module))
        return vars(module)
