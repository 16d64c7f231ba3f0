"""Turns what the agent's code raises into a report with its line."""

import linecache
import traceback
from types import CodeType
from typing import Any

WORLD_MODEL_FILE, SCRIPT_FILE, GOAL_FILE = "world_model.py", "<run_python>", "<expression>"
HELPERS_FILE = "helpers.py"
AGENT_FILES = (WORLD_MODEL_FILE, SCRIPT_FILE, GOAL_FILE, HELPERS_FILE)
Json = dict[str, Any]


class Abort(BaseException):
    """A limit was passed. Not an Exception, so that the agent's handlers let it through."""


class ContractError(Exception):
    """The model breaks the contract."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def compile_source(source: str, file: str, mode: str = "exec") -> CodeType:
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    code: CodeType = compile(source, file, mode, dont_inherit=True)
    return code


def source_line(line: int | None, file: str = WORLD_MODEL_FILE) -> str:
    return linecache.getline(file, line or 0).strip()[:200]


def describe(error: BaseException, step: int | None = None) -> Json:
    """The error, placed at the innermost function and line of the player's own code."""
    file, line, function = WORLD_MODEL_FILE, None, ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in AGENT_FILES:
            file, line = frame.f_code.co_filename, number
            # A lambda or a generator expression goes by the name of the function around it.
            function = frame.f_code.co_qualname.partition(".<")[0].partition("<")[0]
    message = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SyntaxError) and error.filename in AGENT_FILES:
        file, line = error.filename, error.lineno
    elif isinstance(error, Abort | ContractError):
        message, line = str(error), getattr(error, "line", line)
    elif isinstance(error, MemoryError):
        message = "MemoryError: the sandbox's memory limit was reached"
    if line and file != WORLD_MODEL_FILE:
        message = f"{message} (in {file})"
    place = {"line": line, "source": source_line(line, file), "step": step}
    return {"message": message[:600], "function": function} | place


class Errors:
    """Counts exceptions by line and type, and keeps the first few kinds."""

    KINDS = 5

    def __init__(self) -> None:
        self.kinds: dict[tuple[int | None, str], Json] = {}

    def note(self, error: BaseException, step: int | None = None) -> None:
        if isinstance(error, Abort):
            raise error
        self.add(describe(error, step))

    def add(self, report: Json) -> None:
        kind = report["line"], report["message"].partition(":")[0]
        if kind not in self.kinds and len(self.kinds) >= self.KINDS:
            kind = None, "others"
            report = {"message": "other exceptions", "line": None, "count": report.get("count", 1)}
        known = self.kinds.setdefault(kind, report | {"count": 0})
        known["count"] += report.get("count", 1)

    def reports(self) -> list[Json]:
        return list(self.kinds.values())

    def take(self) -> list[Json]:
        """Return the reports, and begin to count anew."""
        reports, self.kinds = self.reports(), {}
        return reports
