"""A stand-in for OpenAI's Responses API, which stores nothing."""

from itertools import groupby
from secrets import token_hex
from typing import get_args

import orjson
from openai.types.responses import FunctionToolParam
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.shared import ReasoningEffort
from openai.types.shared_params import Reasoning

from arc_agent.providers.reply import well_formed
from events.values import Usage
from tests.models.stand_ins.dialect import (
    Json,
    Rejected,
    Request,
    Stream,
    only_fields,
    read_png_url,
    require,
)
from tests.models.stand_ins.script import Say, Seen, argument_text

EFFORTS = (None, *get_args(get_args(ReasoningEffort)[0]))


class ResponsesApi:
    path, base_path = "/v1/responses", "/v1"
    names_events, bills_at_start = True, False

    def __init__(self) -> None:
        self.faults = {
            "rate_limit": Rejected("Rate limit reached", 429, "rate_limit_exceeded"),
            "overload": Rejected("The engine is currently overloaded", 503),
            "overflow": Rejected("Your input is too long", 400, "context_length_exceeded"),
            "no_credit": Rejected("You exceeded your current quota", 429, "insufficient_quota"),
        }
        self.features = {
            "summary": (
                lambda body: "summary" in body.get("reasoning", {}),
                "Your organization must be verified to generate reasoning summaries.",
            ),
            "xhigh": (
                lambda body: body.get("reasoning", {}).get("effort") == "xhigh",
                "Unsupported value: 'reasoning.effort' does not support 'xhigh' with this model.",
            ),
            "reasoning": (
                lambda body: "include" in body,
                "Encrypted content is not supported with this model.",
            ),
            "images": (
                lambda body: "'input_image'" in str(body["input"]),
                "Invalid content type. image_url is only supported by certain models.",
            ),
            "long_cache": (
                lambda body: "prompt_cache_options" in body,
                "prompt_cache_options is not supported on this model",
            ),
            "compaction": (
                lambda body: "context_management" in body,
                "Unknown parameter: 'context_management'.",
            ),
        }
        # The tier that every call gets, whichever it asks for.
        self.granted_tier = None
        error = {"code": "server_error", "message": "The server is overloaded"}
        self.midstream_error = {
            "type": "response.failed",
            "response": {"status": "failed", "error": error, "output": [], "usage": None},
        }

    def error(self, rejected: Rejected) -> Json:
        kind = "server_error" if rejected.status >= 500 else "invalid_request_error"
        return {"error": {"message": rejected.message, "type": kind, "code": rejected.code}}

    def read(self, body: Json) -> Request:
        only_fields(body, ResponseCreateParamsStreaming.__annotations__)
        only_fields(body.get("reasoning", {}), Reasoning.__annotations__)
        require(body.get("store") is False, "this organization keeps no data: store must be false")
        require(body.get("reasoning", {}).get("effort") in EFFORTS, "effort: bad value")
        require(body["max_output_tokens"] >= 16, "max_output_tokens: below the minimum")
        require(len(body.get("prompt_cache_key", "")) <= 64, "prompt_cache_key: too long")
        for tool in body["tools"]:
            only_fields(tool, FunctionToolParam.__annotations__)
            require(tool["parameters"]["type"] == "object", "parameters: must be an object")
            require(tool["strict"] is False, "strict schemas must require every property")
        seen = Seen(body["model"], body["instructions"], [tool["name"] for tool in body["tools"]])
        history = [(False, body["instructions"]), (False, body["tools"])]
        for from_model, group in groupby(body["input"], key=lambda item: "id" in item):
            items = list(group)
            if from_model:
                require(items[-1]["type"] != "reasoning", "reasoning without its following item")
                history.append((True, _comparable(items)))
                seen.replies += 1
            else:
                history += [(False, item) for item in items]
                _hear(items, seen)
        calls, answers = (
            sorted(item["call_id"] for item in body["input"] if item.get("type") == kind)
            for kind in ("function_call", "function_call_output")
        )
        require(calls == answers, "No tool output found for function call")
        require(all(calls) and len(set(calls)) == len(calls), "Duplicate call_id")
        lifetime = body.get("prompt_cache_options", {}).get("ttl", "30m")
        seconds = {"30m": 1800, "12h": 12 * 3600}[lifetime] if "prompt_cache_key" in body else 0
        request = Request(seen, history, seconds)
        for entry in body.get("context_management", ()):
            require(entry["type"] == "compaction", "context_management: unknown type")
            request.compacts_at = entry["compact_threshold"]
        return request

    def write(self, say: Say, usage: Usage, body: Json, compacts: bool) -> Stream:
        summary = {"type": "compaction", "id": f"cmp_{token_hex(8)}", "encrypted_content": "sealed"}
        items = [summary] * compacts + _items(say)
        events: list[Json | str] = [{"type": "response.created", "response": {"output": []}}]
        for index, item in enumerate(items):
            # Only the finished item has the encrypted reasoning.
            begun = {"type": item["type"], "id": item["id"]}
            events += [
                {"type": "response.output_item.added", "output_index": index, "item": begun},
                *_deltas(item),
                {"type": "response.output_item.done", "output_index": index, "item": item},
            ]
        cached = {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write}
        counts = {
            "input_tokens": usage.total - usage.output,
            "input_tokens_details": cached,
            "output_tokens": usage.output,
        }
        response: Json = {"status": "completed", "output": items, "usage": counts}
        response["service_tier"] = self.granted_tier or body.get("service_tier", "default")
        if say.fault == "truncated":
            response.update(status="incomplete", incomplete_details={"reason": "max_output_tokens"})
        events.append({"type": f"response.{response['status']}", "response": response})
        return Stream(_comparable(well_formed(items)), events, unfinished=-1)


def _comparable(items: list[Json]) -> list[Json]:
    """Arguments that were no JSON object cannot come back as they were."""
    return [
        item if _is_sound(item.get("arguments", "{}")) else item | {"arguments": None}
        for item in items
    ]


def _is_sound(arguments: str) -> bool:
    try:
        value = orjson.loads(arguments or "{}")
    except ValueError:
        return False
    return isinstance(value, dict) and "INVALID_JSON" not in value


def _deltas(item: Json) -> list[Json]:
    texts = {
        "reasoning_summary_text": "".join(part["text"] for part in item.get("summary", ())),
        "output_text": "".join(part.get("text", "") for part in item.get("content", ())),
        "function_call_arguments": item.get("arguments"),
    }
    return [{"type": f"response.{kind}.delta", "delta": t} for kind, t in texts.items() if t]


def _items(say: Say) -> list[Json]:
    summary = [{"type": "summary_text", "text": say.reasoning}]
    items: list[Json] = [
        {"type": "reasoning", "summary": summary, "encrypted_content": token_hex(16)}
    ]
    message = {"type": "message", "role": "assistant", "status": "completed", "phase": "commentary"}
    if say.fault == "refusal":
        items.append(message | {"content": [{"type": "refusal", "refusal": "I cannot help."}]})
    elif say.text:
        text = {"type": "output_text", "text": say.text, "annotations": []}
        items.append(message | {"content": [text]})
    for call in say.calls:
        named = {"call_id": call.id, "name": call.tool, "arguments": argument_text(call)}
        items.append({"type": "function_call", "async": False, **named})
    return [item | {"id": f"item_{token_hex(8)}"} for item in items]


def _hear(items: list[Json], seen: Seen) -> None:
    for item in items:
        content = item["output"] if "call_id" in item else item["content"]
        if isinstance(content, str):
            content = [{"type": "input_text", "text": content}]
        for part in content:
            if part["type"] == "input_image":
                seen.images.append(read_png_url(part["image_url"]))
            else:
                require(part["type"] == "input_text", f"Invalid value: {part['type']}")
                seen.heard.append(part["text"])
