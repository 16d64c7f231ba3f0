"""Sorts whatever went wrong in a call by what the episode loop can do about it."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from pydantic import SecretStr

from arc_agent.providers.reply import well_formed

Cause = Literal["transient", "refusal", "truncated", "overflow", "fatal"]

MAX_DETAIL = 600

# Only OpenAI has a code for a full context, so the others are known by their words.
OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|prompt is too long|maximum context length"
    r"|maximum model length|exceeds? (the )?(available )?context|context size has been exceeded",
    re.IGNORECASE,
)
REFUSAL = re.compile(r"invalid_prompt|content_filter|_policy\b|policy_violation")
# These come with status 429, or 500 from llama.cpp, but waiting does not help.
HOPELESS = re.compile(
    r"insufficient_quota|spend_limit_reached|billing_error|input is not supported|requires --jinja"
)
# Inside a stream there is no status, only the error's name.
REJECTED = re.compile(r"\b(invalid_\w+|authentication_error|permission_error|not_found_error)\b")


class Failure(Exception):
    def __init__(
        self, cause: Cause, detail: str, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(detail)
        self.cause: Cause = cause
        self.detail, self.status, self.retry_after = detail, status, retry_after


def cut_short() -> Failure:
    return Failure("transient", "the stream ended before the reply did")


def out_of_tokens() -> Failure:
    return Failure("truncated", "the reply was cut off at max_output_tokens")


def classify(error: Exception) -> Failure:
    """Both SDKs' errors have the same attributes, so neither needs importing."""
    if isinstance(error, Failure):
        return error
    status, body = getattr(error, "status_code", None), getattr(error, "body", None)
    if status is None and body is None:
        origin = error.__cause__ or error
        return Failure("transient", f"{type(origin).__name__}: {str(origin) or error}")
    failure = reported(body, status if status != 200 else None)
    if (response := getattr(error, "response", None)) is not None:
        failure.retry_after = _retry_after(response.headers)
    return failure


def reported(body: Any, status: int | None = None) -> Failure:
    """The failure that a server describes in an error body or in an event of its stream."""
    if isinstance(body, Mapping) and body.get("error"):
        body = body["error"]
    if not isinstance(body, Mapping):
        body = {"message": body}
    details = body.get("details")
    code = details.get("error_code") if isinstance(details, Mapping) else body.get("code")
    if isinstance(code, int):
        status, code = status or code, None
    names = " ".join(str(name) for name in (status, body.get("type"), code) if name)
    message = str(body.get("message") or body.get("detail") or "no reason given")
    return Failure(_cause(status, names, message), f"{names or 'error'}: {message}", status)


def _cause(status: int | None, names: str, message: str) -> Cause:
    if HOPELESS.search(f"{names} {message}"):
        return "fatal"
    if status == 413 or OVERFLOW.search(f"{names} {message}"):
        return "overflow"
    if REFUSAL.search(names):
        return "refusal"
    if status is None:
        return "fatal" if REJECTED.search(names) else "transient"
    return "transient" if status in (408, 409, 429, 499) or status >= 500 else "fatal"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in ("retry-after-ms", 1000), ("retry-after", 1):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) / per_second) < math.inf:
                return seconds
    with suppress(KeyError, ValueError, TypeError):
        date = parsedate_to_datetime(headers["retry-after"])
        return max((date - datetime.now(UTC)).total_seconds(), 0.0)
    return None


def without_key(detail: str, key: SecretStr | None) -> str:
    """One bounded line for the log. Servers echo a key whole, or with its middle starred out."""
    if key:
        detail = detail.replace(key.get_secret_value(), "[key]")
    words = ("[key]" if "****" in word else word for word in detail.split())
    return well_formed(" ".join(words)[:MAX_DETAIL])
