"""Sorts whatever went wrong in a call by what the episode loop can do about it."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from pydantic import SecretStr

from arc_agent.providers.reply import well_formed
from events.types import FailureCause as Cause

MAX_DETAIL = 600
_SHORTEST_REAL_KEY = 8

# Few servers have a code for these, so they are known by their words, whatever their status.
OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|(prompt|input) is too long"
    r"|maximum (context|model|prompt) length|exceeds? (the )?(available )?context"
    r"|context size has been exceeded|input token count.{0,20} exceeds"
    r"|reduce the length of the messages|request too large for"
    r"|context length is only|longer than the model.s context length"
    r"|exceeds the maximum allowed length|exceeds the model.s maximum context",
    re.IGNORECASE,
)
# Groq, Ollama, Gemini and llama.cpp each have their own words for a call that they cannot read.
MALFORMED = re.compile(
    r"tool_use_failed|error parsing tool call|MALFORMED_FUNCTION_CALL|failed to parse (input|tool)",
    re.IGNORECASE,
)
QUOTA = re.compile(
    r"insufficient_quota|spend_limit_reached|billing_(error|hard_limit|not_active)"
    r"|credit balance is too low|specified (workspace )?API usage limits|key limit exceeded"
    r"|requires more credits|insufficient (credits|balance)|credits are depleted|PerDay",
    re.IGNORECASE,
)
REFUSAL_CODES = re.compile(r"invalid_prompt|content_filter|_policy\b|policy_violation")
REFUSAL_WORDS = re.compile(
    r"content (filtering|management) policy|requires moderation|PROHIBITED_CONTENT", re.IGNORECASE
)
# These come with status 500 from llama.cpp, but waiting does not help.
HOPELESS = re.compile(r"input is not supported|requires --jinja|roles must alternate")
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
        if failure.cause in ("transient", "fatal"):
            advice: dict[str | None, Cause] = {"true": "transient", "false": "fatal"}
            failure.cause = advice.get(response.headers.get("x-should-retry"), failure.cause)
    return failure


def reported(body: Any, status: int | None = None) -> Failure:
    """The failure that a server describes in an error body or in an event of its stream."""
    if isinstance(body, list) and body:  # Gemini wraps its errors in a list.
        body = body[0]
    if isinstance(body, Mapping) and body.get("error"):
        body = body["error"]
    if not isinstance(body, Mapping):
        body = {"message": body}
    details, metadata = body.get("details"), body.get("metadata")
    code = details.get("error_code") if isinstance(details, Mapping) else body.get("code")
    if isinstance(code, int):
        status, code = status or code, None
    parts = status, body.get("type"), code, body.get("param")
    names = " ".join(str(name) for name in parts if name)
    message = str(body.get("message") or body.get("detail") or "no reason given")
    if isinstance(metadata, Mapping) and metadata.get("raw"):
        message += f": {metadata['raw']}"  # OpenRouter keeps the provider's own error here.
    cause = _cause(status, names, f"{names} {message} {details or ''}")
    return Failure(cause, f"{names or 'error'}: {message}", status)


def _cause(status: int | None, names: str, text: str) -> Cause:
    if HOPELESS.search(text):
        return "fatal"
    if status == 402 or QUOTA.search(text):
        return "quota"
    if status == 413 or OVERFLOW.search(text):
        return "overflow"
    if MALFORMED.search(text):
        return "malformed"
    if REFUSAL_CODES.search(names) or REFUSAL_WORDS.search(text):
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
        text = key.get_secret_value()
        # A placeholder such as "x", which local servers take, is also a part of ordinary words.
        edge = r"\b" if len(text) < _SHORTEST_REAL_KEY else ""
        detail = re.sub(edge + re.escape(text) + edge, "[key]", detail)
    words = ("[key]" if "****" in word else word for word in detail.split())
    return well_formed(" ".join(words)[:MAX_DETAIL])
