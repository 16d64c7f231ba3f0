"""What a stand-in server needs to know of one API."""

from base64 import b64decode
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from events.values import Usage
from tests.models.stand_ins.script import Say, Seen

Json = dict[str, Any]
PNG = b"\x89PNG"


class Rejected(Exception):
    def __init__(self, message: str, status: int = 400, code: str | None = None) -> None:
        super().__init__(message)
        self.message, self.status, self.code = message, status, code


@dataclass
class Request:
    """`history` is the prompt, the tools and then each turn, with whether the model said it.

    `compacts_at` is the size from which the server is asked to summarise the history.
    """

    seen: Seen
    history: list[tuple[bool, Any]]
    cache_seconds: float
    compacts_at: int | None = None


@dataclass
class Stream:
    """`events[:unfinished]` holds whole tool calls, but not the end of the reply."""

    said: Any
    events: list[Json | str]
    unfinished: int
    # What was billed beyond the call's own usage.
    extra: Usage = field(default_factory=Usage)


class Dialect(Protocol):
    path: str
    base_path: str
    names_events: bool
    bills_at_start: bool
    faults: dict[str, Rejected]
    midstream_error: Json
    # For each feature that a model may lack: whether a request uses it, and the server's words.
    features: dict[str, tuple[Callable[[Json], object], str]]

    def read(self, body: Json) -> Request:
        """Raises Rejected for what the real API documents as an error."""

    def write(self, say: Say, usage: Usage, body: Json, compacts: bool) -> Stream: ...

    def error(self, rejected: Rejected) -> Json: ...


def require(condition: object, message: str) -> None:
    if not condition:
        raise Rejected(message)


def cache_seconds(mark: Json | None) -> int:
    return {"5m": 300, "1h": 3600}[mark.get("ttl", "5m")] if mark else 0


def only_fields(value: Json, allowed: Iterable[str]) -> None:
    extra = value.keys() - set(allowed)
    require(not extra, f"{sorted(extra)}: Extra inputs are not permitted")


def read_png(data: str) -> bytes:
    image = b64decode(data, validate=True)
    require(image.startswith(PNG), "the image is not a PNG")
    return image


def read_png_url(url: str) -> bytes:
    kind, _, data = url.partition(",")
    require(kind == "data:image/png;base64", "invalid image URL")
    return read_png(data)
