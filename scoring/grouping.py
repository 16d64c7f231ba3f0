"""Sorts rows into groups, and names a group's members in a note."""

from collections.abc import Callable, Hashable, Iterable

_MOST_NAMED = 30


def grouped[Row, Key: Hashable](
    rows: Iterable[Row], key: Callable[[Row], Key]
) -> dict[Key, list[Row]]:
    """The groups are in the order of their first rows."""
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def listed(names: Iterable[str]) -> str:
    ordered = sorted(set(names))
    more = f" and {len(ordered) - _MOST_NAMED:,} more" if len(ordered) > _MOST_NAMED else ""
    return ", ".join(ordered[:_MOST_NAMED]) + more
