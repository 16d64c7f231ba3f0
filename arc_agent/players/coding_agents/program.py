"""What the player needs to know of one coding agent: how to start it, and how to read it."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import orjson

from arc_common.packages import ROOT
from configs.model_settings import Provider
from events.types import FailureCause
from events.values import Call, Usage

Json = dict[str, Any]

MCP_START_SECONDS = 120
# A usage limit that does not say when it ends is tried again after this long.
_UNKNOWN_RESET_SECONDS = 600.0


@dataclass
class Reply:
    """One reply of the language model behind the program. `own_calls` go to our tools."""

    model_id: str
    output: list[Json] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    own_calls: int = 0
    usage: Usage = field(default_factory=Usage)
    cache_ttl: Literal["5m", "1h"] = "5m"
    complete: bool = True


class LaunchFailure(NamedTuple):
    """Only a usage limit, which passes by itself, has `retry_after`."""

    cause: FailureCause
    detail: str
    retry_after: float | None = None


def usage_limit(detail: str, seconds_left: float | None) -> LaunchFailure:
    seconds = _UNKNOWN_RESET_SECONDS if seconds_left is None else max(seconds_left, 1.0)
    return LaunchFailure("quota", detail, seconds)


class GrowingFile:
    """A file of JSON lines that a program is still writing."""

    def __init__(self, path: Path) -> None:
        self._path, self._offset = path, 0

    def new_lines(self) -> Iterator[Json]:
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                # A wrapper script may print lines of its own.
                with suppress(orjson.JSONDecodeError):
                    if isinstance(parsed := orjson.loads(line), dict):
                        yield parsed


class AgentProgram(ABC):
    """One conversation with a coding agent, which may take several launches.

    `read` sets `session`, the id by which the conversation is resumed, and `failure`, the reason
    why the present launch cannot go on. A launch that has failed and does not know it is `stuck`.
    `folder` holds the tools' socket and the program's output.
    """

    title: ClassVar[str]
    command: ClassVar[str]
    provider: ClassVar[Provider]
    how_to_install: ClassVar[str]
    how_to_log_in: ClassVar[str]
    # The arguments with which the program exits with 0 if it is logged in.
    login_check: ClassVar[tuple[str, ...]]
    # A variable that stands in for a login, and that the check above does not see.
    key_variable: ClassVar[str] = ""
    variables: ClassVar[Mapping[str, str]] = {}

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self.folder, self.environment = folder, environment
        self.output = folder / "output.jsonl"
        self.output.write_bytes(b"")
        self.session: str | None = None
        self.failure: LaunchFailure | None = None
        self.stuck = False
        self._output = GrowingFile(self.output)

    @classmethod
    @abstractmethod
    def needed_variables(cls, environment: Mapping[str, str]) -> list[str]:
        """Name the user's variables that say who logs in, and to which provider."""

    @abstractmethod
    def arguments(self, system: str, prompt: str, extra: list[str]) -> list[str]:
        """Return the arguments of the next launch, which resumes `session` if there is one."""

    @abstractmethod
    def read(self) -> list[Reply]:
        """Return the replies that were finished since the last reading."""

    def mcp_server(self) -> Json:
        """Return the MCP server's settings, whose names both programs share."""
        arguments = ["-Pm", "arc_schema", "mcp", str(self.folder), "game"]
        return {"command": sys.executable, "args": arguments, "env": {"PYTHONPATH": str(ROOT)}}
