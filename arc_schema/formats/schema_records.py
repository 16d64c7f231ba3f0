"""The fields that we read from each kind of record in a trace of Schema's."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from events.actions import CLICK_ID, Action
from events.frames import SIDE
from events.values import ActionField, GameState

Pixel = Annotated[int, Field(ge=0, lt=SIDE)]

_Level = Annotated[int, Field(ge=0, le=254)]
_Position = Annotated[int, Field(gt=-(10**6), lt=10**6)]


class Line(BaseModel):
    kind: str
    seq: int | None = None
    ts: datetime | None = None


class Header(BaseModel):
    game_id: str = Field(min_length=1)
    provider: str | None = None
    model: str | None = None
    win_levels: _Level = 0
    resumed_transitions: int = 0


class TurnStarted(BaseModel):
    env_step: int = 0
    level: _Level = 0
    win_levels: _Level = 0
    legal: tuple[int, ...] = ()
    grid: Any = None
    has_world_model: bool = False


class AnimationFrame(BaseModel):
    g: Any = None
    d: list[tuple[Pixel, Pixel, Annotated[int, Field(ge=0, le=15)]]] = []


class ActionTaken(BaseModel):
    action: int = Field(ge=0, le=7)
    x: _Position | None = None
    y: _Position | None = None
    level: _Level
    dead: bool = False
    win: bool = False
    state: Literal["", "NOT_PLAYED", "NOT_STARTED", "NOT_FINISHED", "GAME_OVER", "WIN"] = ""
    grid: Any = None
    ticks: list[AnimationFrame] | None = None

    @property
    def played(self) -> Action:
        if self.action == CLICK_ID and self.x is not None and self.y is not None:
            return Action(CLICK_ID, self.x, self.y)
        return Action(self.action)

    @property
    def outcome(self) -> GameState:
        if self.win or self.state == "WIN":
            return "WIN"
        return "GAME_OVER" if self.dead or self.state == "GAME_OVER" else "NOT_FINISHED"


class Delta(BaseModel):
    text: str = ""


class ToolUse(BaseModel):
    call_id: str = ""
    name: str = ""
    args: Any = None
    output: Any = ""
    is_error: bool = False


class Committed(BaseModel):
    plan: list[ActionField] = []
    reason: str = ""


class Mispredicted(BaseModel):
    surprise: str = ""
    predicted: Any = None
