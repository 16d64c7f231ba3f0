"""Every rule is one file in one of `FOLDERS`, and is found by being there."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from arc_games.generator.runtime.world import Rule

RuleType = type[Rule[Any]]
FOLDERS = ("board", "machine", "hard_board", "hard_machine")


@cache
def rules_of(folder: str) -> list[RuleType]:
    """The rules of a folder, such as "board", by name. The file `ice.py` holds the class `Ice`."""
    package = import_module(f"{__name__}.{folder}")
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    return [getattr(import_module(f"{package.__name__}.{name}"), name.title()) for name in names]
