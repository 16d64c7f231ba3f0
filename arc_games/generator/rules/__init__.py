"""Every rule is one file in `board` or `machine`, and is found by being there."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from arc_games.generator.runtime.world import Rule

RuleType = type[Rule[Any]]


@cache
def rules_of(family: str) -> list[RuleType]:
    """The rules of "board" or "machine", by name. The file `ice.py` holds the class `Ice`."""
    package = import_module(f"{__name__}.{family}")
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    return [getattr(import_module(f"{package.__name__}.{name}"), name.title()) for name in names]
