"""Turns source into world models. This runs the player's code, so only sandboxes call it."""

import ast
import copy
import re
import sys
from dataclasses import replace
from types import ModuleType
from typing import Any

from events.worlds import ARC, World
from worldmodel import learning, schema_format, vocabulary
from worldmodel.board import BoardReader, adapter
from worldmodel.board.drawing import Learned
from worldmodel.board.reader import Tiles
from worldmodel.contract import WorldModel, is_arc
from worldmodel.faults import WORLD_MODEL_FILE, ContractError, compile_source
from worldmodel.helper_module import forget_helpers
from worldmodel.learning import PastRules
from worldmodel.present import Present
from worldmodel.unknowns import Values, combinations, globals_needed, read_unknowns

_FUNCTIONS = (
    *("step", "ground", "render", "is_goal", "is_dead"),
    *("observe", "actions", "key", "heuristic"),
)
# ARC gives neither of these, so there the names are free for a world model's own use.
_BESIDE_THE_GRID = ("reward", "message")
_MODULE = "world_model"
_ONLY_LEARNED = "USE_BOARD = True\ndef step(b, action):\n    return learned(b, action)\n"


class Program:
    """A compiled world model. Each combination of its unknowns is a module of its own.

    With no `source` it is the learned rules. `kept` has those that earlier programs have learned
    from the same history, and a program that uses them serves that history alone. `glyphs` are
    those of the whole history, which its top level may look up before any frame has shown them.
    """

    def __init__(
        self,
        source: str | None,
        world: World = ARC,
        kept: dict[Tiles, PastRules] | None = None,
        glyphs: str = "",
    ) -> None:
        self.world, self.glyphs, self.only_learned = world, glyphs, source is None
        source = _ONLY_LEARNED if source is None else source
        self._code = compile_source(source, WORLD_MODEL_FILE)
        tree = ast.parse(source)
        self._in_schema_format = schema_format.is_used_by(tree)
        self.tiles = adapter.declared_tiles(tree)
        self.overall: list[Values] = [{}]
        self.per_level: list[Values] = [{}]
        if "UNKNOWNS" in source:
            self.overall, self.per_level = map(combinations, read_unknowns(tree, self._code))
        needed = globals_needed(self._code, source, ("learned", "UNKNOWN", "one_of"))
        self._may_abstain = bool(needed) or "helpers" in source
        # A wrapper around `step` slows a search, so ARC's world models get it only for a name.
        self._uses_words = not is_arc(world) or bool(re.search(r"\b(a|act|action)\.name\b", source))
        self.past_rules: PastRules | None = None
        if "learned" in needed:
            if self.tiles is None:
                raise ContractError("learned works on boards, so the model needs USE_BOARD = True")
            kept = {} if kept is None else kept
            self.past_rules = kept.setdefault(self.tiles, PastRules(self.tiles, world))

    def reader(self) -> BoardReader | None:
        """A fresh reader of frames, if the world model is on the board."""
        return None if self.tiles is None else BoardReader(self.tiles, self.world)

    def instance(
        self,
        values: Values,
        reader: BoardReader | None = None,
        learned: Learned | None = None,
        present: Present | None = None,
    ) -> WorldModel:
        now = present or Present(self.world)
        if self._in_schema_format:
            model = schema_format.adapt(lambda preset: self._run(values, preset, now))
            return replace(model, world=self.world)
        names = self._run(values, {}, now)
        wanted = _FUNCTIONS + _BESIDE_THE_GRID * (not is_arc(self.world))
        functions = {name: names[name] for name in wanted if callable(names.get(name))}
        if "step" not in functions:
            raise ContractError("the model must define the function step(state, action)")
        model = WorldModel(names, **functions, world=self.world, may_abstain=self._may_abstain)
        if self._uses_words:
            model = vocabulary.adapt(model, now)
        if self.past_rules is not None:
            model = learning.adapt(model, now)
        return adapter.adapt(model, reader, {} if learned is None else learned) if reader else model

    def _run(self, values: Values, preset: dict[str, Any], present: Present) -> dict[str, Any]:
        module = ModuleType(_MODULE)
        names = vocabulary.predefined(present) | {"learned": learning.learned_function(present)}
        vars(module).update(names | preset | copy.deepcopy(values))
        # Dataclasses look their module up while the class is being made.
        sys.modules[_MODULE] = module
        forget_helpers()
        exec(self._code, vars(module))
        return vars(module)
