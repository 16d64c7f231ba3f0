"""What the steering commands and a live run say to each other, as one line of JSON each way."""

from typing import Literal

from pydantic import BaseModel

STEERING_SOCKET = "steering.sock"


class Request(BaseModel):
    command: Literal["status", "swap", "stop", "add", "retry"]
    game: str | None = None
    model: str | None = None
    force: bool = False


class Response(BaseModel):
    """`phases` answers `status`, by stream. It is what the log lacks."""

    text: str = ""
    phases: dict[str, str] = {}
