"""An action and its one written form: "0" is RESET, "1" a key, "6:25,9" a click.

Sandboxes import this module, so it needs only the standard library.
"""

import re
from functools import lru_cache
from typing import NamedTuple

RESET_ID, CLICK_ID = 0, 6
_WRITTEN = re.compile(r"([0-7])(?::(-?\d{1,6}),(-?\d{1,6}))?", re.ASCII)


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
        raise ValueError(
            f'{text[:40]!r} is not an action: write "0" (RESET), "1" to "5", "7", or "6:x,y"'
        )
    return Action(*(int(part) for part in match.groups() if part is not None))
