"""Reads official recordings, in the shapes that the toolkit, the site and the agents write."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeInt,
    ValidationError,
)

from arc_common.errors import BadInput, explain
from arc_common.json_lines import read_lines
from events.actions import CLICK_ID, RESET, RESET_ID, Action
from events.frames import SIDE, encode_frames
from events.types import FrameLost, FrameObserved, Step
from events.worlds import ARC

_NAMES = ("RESET", *(f"ACTION{number}" for number in range(1, 8)))


class ActionsOnly(BadInput):
    """The file says what was sent, and not what happened."""


@dataclass
class RecordedPlay:
    """One play of a game, from its opening RESET. `times` and `reasoning` go by step."""

    game_id: str
    timeline: list[Step] = field(default_factory=list)
    times: dict[int, datetime] = field(default_factory=dict)
    reasoning: dict[int, Any] = field(default_factory=dict)


def action_id(value: object) -> object:
    """Turn the toolkit's name for an action into its id, and leave any other value as it is."""
    if not isinstance(value, str) or value.isdecimal():
        return value
    if (name := value.upper().removeprefix("GAMEACTION.")) not in _NAMES:
        raise ValueError(f"{value[:20]!r} is not RESET, ACTION1 to ACTION7, or 0 to 7")
    return _NAMES.index(name)


class _Data(BaseModel):
    game_id: str | None = None
    x: int | None = Field(default=None, gt=-(10**6), lt=10**6)
    y: int | None = Field(default=None, gt=-(10**6), lt=10**6)


class _Input(BaseModel):
    id: Annotated[int, BeforeValidator(action_id), Field(ge=0, le=7)]
    data: _Data | None = None
    reasoning: Any = None

    @property
    def action(self) -> Action:
        data = self.data
        if self.id == CLICK_ID and data and data.x is not None and data.y is not None:
            return Action(self.id, data.x, data.y)
        return Action(self.id)


class _Line(BaseModel):
    action_input: _Input
    game_id: str | None = None
    state: Literal["NOT_PLAYED", "NOT_STARTED", "NOT_FINISHED", "GAME_OVER", "WIN"] | None = None
    level: NonNegativeInt | None = Field(
        default=None, le=254, validation_alias=AliasChoices("levels_completed", "score")
    )
    win_levels: int = Field(default=0, validation_alias=AliasChoices("win_levels", "win_score"))
    available_actions: tuple[int, ...] = ()
    full_reset: bool = False
    guid: str | None = None
    timestamp: datetime | None = None
    frame: Any = None

    @property
    def game(self) -> str | None:
        return self.game_id or (self.action_input.data and self.action_input.data.game_id) or None

    @property
    def refused(self) -> bool:
        """The engine answers an action after the end with no frames, and charges nothing."""
        return isinstance(self.frame, list) and not self.frame


def _rows(path: Path) -> Iterator[tuple[int, _Line]]:
    """The rows that hold an action. Token counts and scorecards lie between them."""
    found, first, actions = 0, None, 0
    for number, line in read_lines(path):
        data = line.get("data", line)
        if not isinstance(data, dict):
            raise BadInput(f"{path}, line {number}: data is not an object")
        if data.get("action_input") is None:
            if "frame" in data:
                raise BadInput(f"{path}, line {number}: a frame without its action_input")
            continue
        try:
            row = _Line.model_validate({**data, "timestamp": line.get("timestamp")})
        except ValidationError as error:
            raise BadInput(f"{path}, line {number}: {explain(error)}") from None
        actions += row.action_input.id != RESET_ID
        first = first or row
        # With no action between them, RESETs can only ever show one frame.
        if not actions and row.frame and first.frame and row.frame[-1:] != first.frame[-1:]:
            raise BadInput(
                f"{path}, line {number}: the actions were lost: each is written as id 0 (RESET), "
                "yet the frame changes. A bug in the agent's recorder does this"
            )
        found += 1
        yield number, row
    if not found:
        raise BadInput(f"{path}: not a recording: no line has an action_input")


def read_recording(path: Path, frames: bool = True) -> list[RecordedPlay]:
    """Every play in the file. Without `frames` the steps are gaps, which is enough to score."""
    plays: list[RecordedPlay] = []
    for number, row in _rows(path):
        where = f"{path}, line {number}"
        if row.state is None:
            raise ActionsOnly(f"{where}: only actions are recorded, not what happened")
        if row.level is None or row.game is None:
            raise BadInput(f"{where}: levels_completed or game_id is missing")
        if row.refused:
            continue
        action = row.action_input.action
        if not plays or plays[-1].game_id != row.game or _wipes(row, plays[-1].timeline[-1]):
            if plays and plays[-1].game_id == row.game and len(plays[-1].timeline) == 1:
                plays.pop()
            plays.append(RecordedPlay(row.game))
            if action != RESET:
                plays[-1].timeline.append(_lost_opening(row, where))
        timeline = plays[-1].timeline
        if row.level < (timeline[-1].level if timeline else 0) or (row.level and not timeline):
            raise BadInput(f"{where}: levels_completed is {row.level}, so lines are missing")
        if row.timestamp:
            plays[-1].times[len(timeline)] = row.timestamp
        if frames and row.action_input.reasoning:
            plays[-1].reasoning[len(timeline)] = row.action_input.reasoning
        timeline.append(_step(row, len(timeline), frames, where))
    if not plays:
        raise BadInput(f"{path}: the game refused every action in it")
    return plays


def _wipes(row: _Line, before: Step) -> bool:
    fell = (row.level or 0) < before.level
    return row.action_input.id == RESET_ID and (row.full_reset or fell or before.state == "WIN")


def _lost_opening(row: _Line, where: str) -> FrameLost:
    if (row.level or 0) > 1:
        raise BadInput(f"{where}: the recording starts in the middle of a play")
    return FrameLost(
        step=0,
        action=RESET,
        level=0,
        state="NOT_FINISHED",
        legal=row.available_actions,
        win_levels=row.win_levels,
        outcome="applied",
    )


def _step(row: _Line, step: int, frames: bool, where: str) -> Step:
    outcome: dict[str, Any] = {
        "step": step,
        "action": row.action_input.action,
        "level": row.level,
        "state": row.state if row.state in ("GAME_OVER", "WIN") else "NOT_FINISHED",
        "legal": row.available_actions,
        "win_levels": row.win_levels,
    }
    if not frames or row.frame is None:
        return FrameLost(**outcome, outcome="applied")
    try:
        return FrameObserved(**outcome, frames=encode_colours(row.frame), guid=row.guid)
    except ValueError:
        raise BadInput(f"{where}: frame is not a list of 64×64 grids of colours") from None


def encode_colours(frames: Any) -> bytes:
    """Encode grids that come from a file, and so may hold anything."""
    array = np.array(frames)
    if array.shape[-2:] != (SIDE, SIDE):
        raise ValueError(f"a grid of ARC is {SIDE}×{SIDE}")
    whole = array.dtype.kind == "i" or (array.dtype.kind == "f" and not (array % 1).any())
    if not whole or array.min() < 0 or array.max() >= len(ARC.symbols):
        raise ValueError("a colour is a whole number from 0 to 15")
    return encode_frames(array)


def read_recorded_actions(path: Path) -> tuple[str, list[Action]]:
    """The game and its actions as they were sent, less the opening RESET."""
    game_id, actions = None, []
    for number, row in _rows(path):
        if game_id and row.game and row.game != game_id:
            raise BadInput(f"{path}, line {number}: a second game, {row.game}; split the file")
        game_id = game_id or row.game
        actions.append(row.action_input.action)
    if game_id is None:
        raise BadInput(f"{path}: no line names its game_id")
    return game_id, actions[1:] if actions[0] == RESET else actions
