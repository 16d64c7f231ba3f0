"""Loads the classes that users plug in."""

import pkgutil
from typing import Any

from arc_common.errors import BadInput
from arc_common.packages import PACKAGES, advice


def load_plugin(path: str, *methods: str) -> Any:
    """Return an instance of the class at `package.module:Class`, which must have these methods."""
    try:
        plugin = pkgutil.resolve_name(path)()
    except Exception as error:
        raise BadInput(f"cannot load {path!r}: {describe_failure(error)}") from None
    for method in methods:
        if not callable(getattr(plugin, method, None)):
            raise BadInput(f"{path} has no method {method}()")
    return plugin


def describe_failure(error: BaseException) -> str:
    """A plug-in that imports its own `scoring` gets ours, and is told which file to rename."""
    text = f"{type(error).__name__}: {error}"
    named = [name for name in PACKAGES if f"'{name}'" in text or f"'{name}." in text]
    return ". ".join([text, *filter(None, map(advice, named))])
