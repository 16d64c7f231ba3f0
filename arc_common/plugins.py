"""Loads the classes that users plug in."""

import pkgutil
from typing import Any

from arc_common.errors import BadInput
from arc_common.user_code import UserCodeFailed


def load_plugin(path: str, *methods: str) -> Any:
    """Return an instance of the class at `package.module:Class`, which must have these methods."""
    try:
        plugin = pkgutil.resolve_name(path)()
    except (Exception, SystemExit) as error:
        raise BadInput(f"cannot load {path!r}: {UserCodeFailed.of(error)}") from None
    for method in methods:
        if not callable(getattr(plugin, method, None)):
            raise BadInput(f"{path} has no method {method}()")
    return plugin
