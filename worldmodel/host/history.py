"""An episode's world model and steps, as a host keeps them and as they are sent to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from events.frames import decode_frames
from events.types import FrameObserved, Step
from worldmodel.board.reader import Tiles
from worldmodel.contract import DecodedStep
from worldmodel.sandbox import wire


@dataclass(frozen=True)
class HistoryUpdate:
    """What a host has not been sent yet: the steps from number `first` on, and any new source.

    The player's `helpers`, and the `tiles` that its world model declares, are always sent.
    """

    stream: str
    revision: int
    source: str | None
    first: int
    steps: tuple[Step, ...]
    helpers: str = ""
    tiles: Tiles = ()


@dataclass
class History:
    """The frames stay compressed, so a history is small beside the sandbox that it can rebuild."""

    revision: int = 0
    source: str | None = None
    steps: list[Step] = field(default_factory=list)

    def precedes(self, update: HistoryUpdate) -> bool:
        """Whether the update, together with what is here, makes a whole history."""
        has_source = update.source is not None or update.revision == self.revision
        return has_source and update.first <= len(self.steps)

    def take(self, update: HistoryUpdate) -> None:
        self.steps += update.steps[len(self.steps) - update.first :]
        if update.source is not None:
            self.revision, self.source = update.revision, update.source


def pack_steps(steps: Sequence[Step]) -> tuple[list[Any], bytes]:
    return wire.pack_steps(map(decoded, steps))


def decoded(step: Step) -> DecodedStep:
    frames = decode_frames(step.frames) if isinstance(step, FrameObserved) else None
    return DecodedStep(
        action=step.action,
        grid=None if frames is None else frames[-1].copy(),
        level=step.level,
        dead=step.state == "GAME_OVER",
        won=step.state == "WIN",
        legal=step.legal,
        packed_animation=b"" if frames is None else wire.pack_animation(frames),
    )
