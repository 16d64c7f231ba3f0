"""An action and its one written form: "0" is RESET, "1" a key, "6:25,9" a click.

Sandboxes import this module, so it needs only the standard library.
"""

import re
from functools import lru_cache
from typing import NamedTuple

RESET_ID, CLICK_ID, MOST_ACTIONS = 0, 6, 999
_WRITTEN = re.compile(r"(\d{1,3})(?::(-?\d{1,6}),(-?\d{1,6}))?", re.ASCII)


class Action(NamedTuple):
    id: int
    x: int | None = None
    y: int | None = None

    def __str__(self) -> str:
        return str(self.id) if self.x is None else f"{self.id}:{self.x},{self.y}"


RESET = Action(RESET_ID)


@lru_cache(maxsize=8192)
def parse_action(text: str) -> Action:
    match = _WRITTEN.fullmatch(text)
    if not match:
        raise ValueError(f'{text[:40]!r} is not an action: write its id, as "1", or "6:x,y"')
    return Action(*(int(part) for part in match.groups() if part is not None))
