"""Takes a state apart, whichever containers or classes the world model built it from."""

import dataclasses
from collections import deque
from collections.abc import Mapping
from enum import Enum
from functools import cache
from types import FunctionType, MethodType, ModuleType
from typing import Any

SEQUENCES = (tuple, list, deque)
_WHOLE = (Enum, type, FunctionType, MethodType, ModuleType)


def parts(value: Any) -> Mapping[Any, Any] | None:
    """Return the items of a container or an object by name or index, or None if it has none."""
    if isinstance(value, SEQUENCES):
        names = getattr(value, "_fields", None)
        return dict(enumerate(value) if names is None else zip(names, value, strict=True))
    if isinstance(value, Mapping):
        return value
    if isinstance(value, _WHOLE):
        return None
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {field.name: getattr(value, field.name) for field in fields if field.compare}
    slots = {name: getattr(value, name, None) for name in _slots(value.__class__)}
    return slots | getattr(value, "__dict__", {}) or None


def named_parts(state: Any) -> Mapping[Any, Any]:
    """Return a state's parts. A state that has none is its own only part."""
    return parts(state) or {"state": state}


def label(name: Any) -> str:
    return f"[{name}]" if isinstance(name, int) else str(name)[:40]


@cache
def _slots(kind: type) -> tuple[str, ...]:
    declared = (vars(base).get("__slots__", ()) for base in kind.__mro__)
    names = (name for slots in declared for name in ([slots] if isinstance(slots, str) else slots))
    return tuple(name for name in names if not name.startswith("__"))
