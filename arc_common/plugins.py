"""Loads the classes that users plug in."""

import pkgutil
from typing import Any

from arc_common.errors import BadInput


def load_plugin(path: str, *methods: str) -> Any:
    """An instance of the class at `package.module:Class`."""
    try:
        plugin = pkgutil.resolve_name(path)()
    except Exception as error:
        raise BadInput(f"cannot load {path!r}: {type(error).__name__}: {error}") from None
    for method in methods:
        if not callable(getattr(plugin, method, None)):
            raise BadInput(f"{path} has no method {method}()")
    return plugin
