"""Lets world models and scripts `import helpers`, the code that a player keeps in the log."""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from worldmodel.faults import HELPERS_FILE, compile_source
from worldmodel.present import Present
from worldmodel.vocabulary import predefined

_NAME = HELPERS_FILE.removesuffix(".py")


class HelperModule(MetaPathFinder, Loader):
    """Put it on `sys.meta_path`. Without a `source` there is no such module."""

    def __init__(self) -> None:
        self.source, self.present = "", Present()

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == _NAME and self.source else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(predefined(self.present))
        exec(compile_source(self.source, HELPERS_FILE), vars(module))


def forget_helpers() -> None:
    """The next import runs the source anew, so nothing that an earlier copy kept can leak."""
    sys.modules.pop(_NAME, None)
