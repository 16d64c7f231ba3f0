"""An episode's steps and code, in the forms in which they are sent to a host and to a sandbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from events.frames import decode_frames
from events.types import FrameObserved, Step
from events.worlds import ARC, World
from worldmodel.board.reader import Tiles
from worldmodel.contract import DecodedStep, Packed
from worldmodel.sandbox import wire


@dataclass(frozen=True)
class HistoryUpdate:
    """What a host has not been sent yet: the steps from number `first` on, and any new source.

    The rest is always sent: the player's `helpers`, the `tiles` that its world model declares, and
    the game's `world`. With `learned_rules`, those stand in where the source is missing or blank.
    """

    stream: str
    revision: int
    source: str | None
    first: int
    steps: Sequence[Step]
    helpers: str = ""
    tiles: Tiles = ()
    world: World = ARC
    learned_rules: bool = False


def pack_steps(steps: Sequence[Step]) -> tuple[list[Any], bytes]:
    return wire.pack_steps(map(decoded, steps))


def decoded(step: Step) -> DecodedStep:
    seen = step if isinstance(step, FrameObserved) else None
    frames = decode_frames(seen.frames) if seen else None
    return DecodedStep(
        action=step.action,
        shown=None if frames is None else frames[-1].copy(),
        level=step.level,
        dead=step.state == "GAME_OVER",
        won=step.state == "WIN",
        legal=step.legal,
        animation=Packed.of(frames) if frames is not None and len(frames) > 1 else None,
        message=seen.message if seen else None,
        reward=seen.reward if seen else None,
        out_of_time=step.state == "OUT_OF_TIME",
        new_symbols=(seen.new_symbols if seen else None) or (),
    )
