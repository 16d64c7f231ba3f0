"""The errors that reach users as one line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class BadInput(Exception):
    """What the user gave cannot be used. Nothing was spent or overwritten. The exit status is 2."""


class NotLive(BadInput):
    """No driver is playing the run. `reached` means that one took the request, and then ended."""

    def __init__(self, message: str, reached: bool = False) -> None:
        super().__init__(message)
        self.reached = reached


class Fault(Exception):
    """Something failed that the input did not cause. The exit status is 1."""


class ActorLost(Fault):
    """An actor died during a call, which may or may not have taken effect."""


def explain(error: "ValidationError") -> str:
    """Put pydantic's findings on one line, without the values, which may be huge or secret."""
    findings = []
    for finding in error.errors()[:3]:
        place = ".".join(map(str, finding["loc"]))
        cause = finding["msg"].removeprefix("Value error, ")
        if finding["type"] == "extra_forbidden":
            cause = "no such field"
        findings.append(f"{place}: {cause}" if place else cause)
    return "; ".join(findings)
