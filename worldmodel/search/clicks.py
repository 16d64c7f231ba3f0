"""Learns which clicks have the same effect, so that guided searches try one of each kind."""

from collections.abc import Hashable, Sequence
from typing import Any

# With fewer clicks than this there is too little to gain for the risk of missing one.
MANY_CLICKS = 16


def is_click(action: Any) -> bool:
    """Any action with a position counts as a click."""
    return isinstance(action, tuple) and len(action) > 1 and action[1] is not None


class ClickGroups:
    """Clicks are in one group if they led to the same state wherever all clicks were tried.

    A click that has never been tried is in no group, and is always tried.
    """

    def __init__(self) -> None:
        self._group: dict[Any, int] = {}
        self._next = 0
        self._last: tuple[tuple[Any, ...], list[Any]] = ((), [])
        # The number of states, in a row, in which trying every click told no more of them apart.
        self.confirmations = 0

    @property
    def clicks(self) -> int:
        return len(self._group)

    @property
    def groups(self) -> int:
        return len(set(self._group.values()))

    def distinct(self, offered: tuple[Any, ...]) -> Sequence[Any]:
        """Keep every key, and the first click of each group."""
        if offered != self._last[0]:
            firsts: dict[Hashable, Any] = {}
            for place, action in enumerate(offered):
                group = self._group.get(action) if isinstance(action, tuple) else None
                firsts.setdefault(-1 - place if group is None else group, action)
            self._last = offered, list(firsts.values())
        return self._last[1]

    def learn(self, offered: Sequence[Any], outcomes: Sequence[Hashable]) -> None:
        """Split the groups whose clicks had different outcomes in one state."""
        renamed: dict[tuple[int | None, Hashable], int] = {}
        kept: set[int | None] = {None}
        split = False
        for action, outcome in zip(offered, outcomes, strict=True):
            if not is_click(action):
                continue
            old = self._group.get(action)
            if (old, outcome) not in renamed:
                if old is None or old in kept:
                    renamed[old, outcome], split = self._next, True
                    self._next += 1
                else:
                    renamed[old, outcome] = old
                    kept.add(old)
            self._group[action] = renamed[old, outcome]
        self.confirmations = 0 if split else self.confirmations + 1
        self._last = ((), [])
