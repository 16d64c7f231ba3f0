"""The result of a search in a world model."""

from typing import Literal

from events.actions import ActionField
from events.values import CodeError, Value


class Untested(Value):
    step: int
    line: int
    source: str
    also: dict[int, str] = {}


class Rival(Value):
    values: str
    predicts: str = ""
    plan_length: int | None = None
    outcome: str = ""


class Search(Value):
    outcome: Literal["found", "exhausted", "budget", "error"]
    plan: tuple[ActionField, ...] = ()
    method: str = ""
    shortest: bool = False
    stopped: str = ""
    edges: int = 0
    states: int = 0
    depth: int = 0
    frontier: int = 0
    workers: int = 1
    seconds: float = 0.0
    step_microseconds: float = 0.0
    memory_bytes: int = 0
    certified: bool = False
    ends_dead: bool = False
    untested: Untested | None = None
    tracing_error: CodeError | None = None
    varied: dict[str, int] = {}
    sampled: int = 0
    errors: tuple[CodeError, ...] = ()
    rivals: tuple[Rival, ...] = ()
    shared_plan: tuple[ActionField, ...] = ()
    output: str = ""
