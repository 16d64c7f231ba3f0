"""A stand-in for Anthropic's Messages API."""

from secrets import token_hex

from anthropic.types import ToolParam
from anthropic.types.message_create_params import MessageCreateParamsStreaming

from arc_agent.providers.reply import well_formed
from events.values import Usage
from tests.models.stand_ins.dialect import (
    Json,
    Rejected,
    Request,
    Stream,
    cache_seconds,
    only_fields,
    read_png,
    require,
)
from tests.models.stand_ins.script import Say, Seen, argument_text, pieces

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
COMPACTION_USAGE = Usage(input=7000, output=300)


class AnthropicApi:
    path, base_path = "/v1/messages", ""
    names_events = bills_at_start = True

    def __init__(self) -> None:
        self.faults = {
            "rate_limit": Rejected("This request would exceed your rate limit", 429),
            "overload": Rejected("Overloaded", 529),
            "overflow": Rejected("prompt is too long: 1000321 tokens > 1000000 maximum"),
            "no_credit": Rejected("Your credit balance is too low to access the Anthropic API."),
        }
        self.features = {
            "adaptive_thinking": (
                lambda body: body.get("thinking", {}).get("type") == "adaptive",
                "adaptive thinking is not supported on this model",
            ),
            "thinking": (lambda body: "thinking" in body, "this model does not support thinking"),
            "effort": (
                lambda body: "output_config" in body,
                "This model does not support the effort parameter.",
            ),
            "long_replies": (
                lambda body: body["max_tokens"] > 64_000,
                "max_tokens: 128000 > 64000, which is the maximum allowed number of output tokens",
            ),
        }
        self.midstream_error = self.error(self.faults["overload"])

    def error(self, rejected: Rejected) -> Json:
        error: Json = {"type": ERROR_TYPES[rejected.status], "message": rejected.message}
        return {"type": "error", "error": error}

    def read(self, body: Json) -> Request:
        only_fields(body, [*MessageCreateParamsStreaming.__annotations__, "context_management"])
        require(1 <= body["max_tokens"] <= 128_000, "max_tokens: out of range")
        thinking = body.get("thinking", {"type": "adaptive"})
        if thinking["type"] != "adaptive":
            require(1024 <= thinking["budget_tokens"] < body["max_tokens"], "budget_tokens: bad")
        effort = body.get("output_config", {}).get("effort", "high")
        require(effort in ("low", "medium", "high", "xhigh", "max"), "effort: bad value")
        require(body.get("tool_choice", {"type": "auto"})["type"] == "auto", "forced tool choice")
        for tool in body["tools"]:
            only_fields(tool, ToolParam.__annotations__)
            schema = tool["input_schema"]
            require(schema["type"] == "object", "input_schema.type: must be object")
            require(not schema.keys() & {"oneOf", "anyOf", "allOf"}, "input_schema: a union")
        seen = Seen(body["model"], body["system"][0]["text"], [t["name"] for t in body["tools"]])
        _read_messages(body["messages"], seen)
        mark = body["messages"][-1]["content"][-1].get("cache_control", body.get("cache_control"))
        require(body["system"][0]["cache_control"] == mark, "cache_control: lifetimes differ")
        history = [(False, seen.system), (False, body["tools"])]
        for message in body["messages"]:
            if message["role"] == "assistant":
                history.append((True, [_comparable(block) for block in message["content"]]))
            else:
                history += [(False, _unmarked(block)) for block in message["content"]]
        request = Request(seen, history, cache_seconds(mark))
        for edit in body.get("context_management", {}).get("edits", ()):
            require(edit["type"] == "compact_20260112", "edits: unknown type")
            request.compacts_at = edit["trigger"]["value"]
            require(request.compacts_at >= 50_000, "trigger: too small")
        return request

    def write(self, say: Say, usage: Usage, body: Json, compacts: bool) -> Stream:
        counts = {
            "speed": body.get("speed"),
            "input_tokens": usage.input,
            "cache_read_input_tokens": usage.cache_read,
            "cache_creation_input_tokens": usage.cache_write,
            "output_tokens": 1,
        }
        start = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        events: list[Json | str] = [
            {"type": "message_start", "message": start | {"usage": counts}},
            {"type": "ping"},
        ]
        said = []
        for index, (block, deltas, whole) in enumerate([_COMPACTION] * compacts + _blocks(say)):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
            events.append({"type": "content_block_stop", "index": index})
            said += [] if whole.get("text") == "" else [_comparable(block | whole)]
        natural = "tool_use" if say.calls else "end_turn"
        stop = {"refusal": "refusal", "truncated": "max_tokens"}.get(say.fault or "", natural)
        ending = {"delta": {"stop_reason": stop}, "usage": {"output_tokens": usage.output}}
        extra = COMPACTION_USAGE if compacts else Usage()
        if compacts:
            used = {"input_tokens": extra.input, "output_tokens": extra.output}
            own = counts | {"output_tokens": usage.output}
            ending["usage"]["iterations"] = [
                used | {"type": "compaction"},
                own | {"type": "message"},
            ]
        events += [{"type": "message_delta", **ending}, {"type": "message_stop"}]
        return Stream(well_formed(said), events, -2, extra)


_SUMMARY = {"content": "What happened so far.", "encrypted_content": "sealed"}
_COMPACTION = (
    {"type": "compaction", "content": None},
    [{"type": "compaction_delta", **_SUMMARY}],
    _SUMMARY,
)


def _unmarked(block: Json) -> Json:
    return {name: value for name, value in block.items() if name != "cache_control"}


def _comparable(block: Json) -> Json:
    """Arguments that were no JSON object cannot come back as they were."""
    malformed = block["type"] == "tool_use" and (
        isinstance(block["input"], str) or "INVALID_JSON" in block["input"]
    )
    return block | {"input": {}} if malformed else block


def _blocks(say: Say) -> list[tuple[Json, list[Json], Json]]:
    """Each block as it starts, its deltas, and what they add up to."""
    signature = token_hex(16)
    thinking = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(say.reasoning)]
    blocks: list[tuple[Json, list[Json], Json]] = [
        (
            {"type": "thinking", "thinking": "", "signature": ""},
            [*thinking, {"type": "signature_delta", "signature": signature}],
            {"thinking": say.reasoning, "signature": signature},
        ),
        ({"type": "redacted_thinking", "data": token_hex(16)}, [], {}),
        (
            {"type": "text", "text": ""},
            [{"type": "text_delta", "text": piece} for piece in pieces(say.text)],
            {"text": say.text},
        ),
    ]
    for call in say.calls:
        start = {"type": "tool_use", "id": call.id, "name": call.tool, "input": {}}
        deltas = [
            {"type": "input_json_delta", "partial_json": piece}
            for piece in pieces(argument_text(call))
        ]
        blocks.append((start, deltas, {"input": call.arguments or {}}))
    return blocks


def _read_messages(messages: list[Json], seen: Seen) -> None:
    summarised = messages[0]["content"][0]["type"] == "compaction"
    require(summarised or messages[0]["role"] == "user", "the first message must be the user's")
    require(messages[-1]["role"] == "user", "this model does not support prefill")
    waiting: list[str] = []
    ids: list[str] = []
    for message in messages:
        only_fields(message, ("role", "content"))
        blocks = message["content"]
        require(blocks, "all messages must have non-empty content")
        require(all(b.get("text") != "" for b in blocks), "text blocks must be non-empty")
        answered = [block.get("tool_use_id") for block in blocks[: len(waiting)]]
        require(set(answered) == set(waiting), "tool_use without tool_result immediately after")
        require(all(b["type"] != "tool_result" for b in blocks[len(waiting) :]), "stray result")
        uses = [block for block in blocks if block["type"] == "tool_use"]
        require(all(isinstance(use["input"], dict) for use in uses), "input: must be an object")
        waiting = [use["id"] for use in uses]
        ids += waiting
        if message["role"] == "assistant":
            require("thinking" not in blocks[-1]["type"], "the final block cannot be thinking")
            seen.replies += 1
        else:
            _hear(blocks, seen)
    require(all(ids) and len(set(ids)) == len(ids), "tool_use ids must be unique")


def _hear(blocks: list[Json], seen: Seen) -> None:
    for block in blocks:
        if block["type"] == "tool_result":
            _hear(block["content"], seen)
        elif block["type"] == "image":
            seen.images.append(read_png(block["source"]["data"]))
        else:
            require(block["text"].strip(), "text blocks must contain non-whitespace text")
            seen.heard.append(block["text"])
