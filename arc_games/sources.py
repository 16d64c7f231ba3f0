"""What a local game is made from, and how it is named."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated

import structlog
from pydantic import Field

from arc_common.errors import BadInput
from events.run import begins_with
from events.values import GameInfo

# An id names a stream, a folder and a page.
GameId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]
_OTHER_CHARACTERS = re.compile(r"[^A-Za-z0-9_.-]+")


@dataclass(frozen=True)
class GameSource:
    """All that another machine needs to play a game: its code, or a plug-in's import path.

    For a plug-in, `code` is the game's text and `folder` is the run's folder of games.
    """

    info: GameInfo
    class_name: str = ""
    code: str = ""
    plugin: str | None = None
    file: str = "<game>"
    folder: str | None = None
    # The run's seed, for a game that has none of its own.
    seed: int = 0

    @property
    def seed_in_force(self) -> int:
        return self.seed if self.info.seed is None else self.info.seed


def digest_of(code: str) -> str:
    return f"sha256:{sha256(code.encode()).hexdigest()}"


def as_id(name: str) -> str:
    """Write a name with the characters of an id, as `Two_Goals` for `Two Goals`."""
    if not _OTHER_CHARACTERS.search(name):
        return name
    return _OTHER_CHARACTERS.sub("_", name.replace(":", ".")).strip("_.-") or name


def leave_out(broken: Mapping[str, BadInput], ids: Collection[str], names: Sequence[str]) -> None:
    """Warn of each game that cannot be read, or refuse it if it is named or there is no other."""
    for likely_id, problem in broken.items():
        if not ids or any(name not in ids and begins_with(likely_id, name) for name in names):
            raise problem
        structlog.get_logger().warning(f"{problem}. That game is left out.")
