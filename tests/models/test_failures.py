"""Errors in the shapes that servers give them, beyond those that the stand-ins inject."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx2
import openai
import pytest
from pydantic import SecretStr

from arc_agent.providers.failures import MAX_DETAIL, classify, reported, without_key


def gemini(message, quota=""):
    return [{"error": {"message": message, "details": [{"violations": [{"quotaId": quota}]}]}}]


def routed(raw):
    return {"message": "Provider returned error", "metadata": {"raw": raw}}


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (400, {"message": "This model's maximum context length is 4096 tokens."}, "overflow"),
        (413, "<html>Too large</html>", "overflow"),
        (500, {"error": {"message": "Context size has been exceeded."}}, "overflow"),
        (500, {"error": {"message": "image input is not supported - hint: mmproj"}}, "fatal"),
        (500, {"error": {"message": "Failed to parse input at pos 12"}}, "malformed"),
        (400, {"code": "tool_use_failed", "message": "Failed to call a function."}, "malformed"),
        (500, {"error": "error parsing tool call: raw='{', err=unexpected end"}, "malformed"),
        (400, {"message": "However, the model's context length is only 8192 tokens"}, "overflow"),
        (400, {"message": "The input is longer than the model's context length"}, "overflow"),
        (400, {"message": "Input length exceeds the maximum allowed length (8186)"}, "overflow"),
        (502, "<html>Bad gateway</html>", "transient"),
        (408, None, "transient"),
        (400, {"code": "invalid_prompt", "message": "Flagged."}, "refusal"),
        (422, {"detail": "Unexpected keys"}, "fatal"),
        (None, {"code": "bio_policy", "message": "Flagged."}, "refusal"),
        (None, {"code": "invalid_image", "message": "No."}, "fatal"),
        (None, {"code": "rate_limit_exceeded", "message": "Wait."}, "transient"),
        (None, {"error": {"code": 401, "message": "No."}}, "fatal"),
        (None, {"error": "out of memory"}, "transient"),
        (400, gemini("The input token count (1200293) exceeds the maximum allowed"), "overflow"),
        (400, {"message": "Input is too long for requested model."}, "overflow"),
        (400, {"error": "This model's maximum prompt length is 131072"}, "overflow"),
        (429, {"message": "Request too large for gpt on tokens per min (TPM)"}, "overflow"),
        (400, routed('{"message":"prompt is too long: 210000 tokens"}'), "overflow"),
        (400, routed("Output blocked by content filtering policy"), "refusal"),
        (400, {"code": "content_filter", "message": "The prompt was filtered."}, "refusal"),
        (403, {"message": "This model requires moderation. Your input was flagged"}, "refusal"),
        (402, {"type": "billing_error", "message": "Pay."}, "quota"),
        (400, {"message": "You have reached your specified API usage limits."}, "quota"),
        (429, {"details": {"error_code": "enforced_spend_limit_reached"}}, "quota"),
        (403, {"message": "Key limit exceeded (total limit)."}, "quota"),
        (429, gemini("You exceeded your current quota", "RequestsPerDayPerProject"), "quota"),
        (429, gemini("You exceeded your current quota", "RequestsPerMinute"), "transient"),
        (429, {"code": "resource_unavailable", "message": "Flex is full."}, "transient"),
    ],
)
def test_causes(status, body, cause):
    assert reported(body, status).cause == cause


def retry_after(headers):
    response = httpx2.Response(429, headers=headers, request=httpx2.Request("POST", "http://x"))
    return classify(openai.RateLimitError("", response=response, body=None)).retry_after


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "7", "Retry-After-Ms": "6500"}, 6.5),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "inf"}, None),
        ({"Retry-After": "-1"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds


def test_retry_after_a_date():
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert retry_after({"Retry-After": tomorrow}) == pytest.approx(86_400, rel=0.1)


def test_a_detail_is_one_bounded_line_of_valid_text():
    assert without_key("a\n  b \ud83d", None) == "a b \ufffd"
    assert len(without_key("x" * 10_000, None)) == MAX_DETAIL


@pytest.mark.parametrize(
    ("status", "advice", "cause"),
    [(400, "true", "transient"), (500, "false", "fatal"), (402, "false", "quota")],
)
def test_a_servers_advice_on_retrying_is_taken(status, advice, cause):
    request = httpx2.Request("POST", "http://x")
    response = httpx2.Response(status, headers={"x-should-retry": advice}, request=request)
    assert classify(openai.APIStatusError("", response=response, body=None)).cause == cause


def test_a_short_key_is_hidden_only_as_a_word_and_a_long_one_anywhere():
    assert without_key("context exceeded for x", SecretStr("x")) == "context exceeded for [key]"
    assert without_key("key%3Dsk-123456789", SecretStr("sk-123456789")) == "key%3D[key]"
