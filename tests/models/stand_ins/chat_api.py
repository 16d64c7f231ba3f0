"""A stand-in for Chat Completions, with the demands of vLLM, llama.cpp and OpenRouter together."""

import math
import re
from secrets import token_hex

import orjson
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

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
from tests.models.stand_ins.script import Say, Seen, argument_text, pieces


class ChatApi:
    path, base_path = "/v1/chat/completions", "/v1"
    names_events = bills_at_start = False
    extra_fields: tuple[str, ...] = ()
    fingerprint = None

    def __init__(self) -> None:
        self.faults = {
            "rate_limit": Rejected("Rate limit exceeded", 429),
            "overload": Rejected("Loading model", 503),
            "overflow": Rejected("request (5127 tokens) exceeds the available context size"),
            "no_credit": Rejected("Insufficient credits", 402),
        }
        self.features = {
            "images": (
                lambda body: "'image_url'" in str(body["messages"]),
                "image input is not supported - hint: you may need to provide the mmproj",
            ),
        }
        self.midstream_error = self.error(Rejected("Provider returned error", 502))

    def error(self, rejected: Rejected) -> Json:
        return {"error": {"code": rejected.status, "message": rejected.message}}

    def listed(self, model: Json) -> Json:
        return model

    def counts(self, usage: Usage) -> Json | None:
        cached = {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write}
        return {
            "prompt_tokens": usage.prompt,
            "prompt_tokens_details": cached,
            "completion_tokens": usage.output,
            "total_tokens": usage.total,
        }

    def read(self, body: Json) -> Request:
        only_fields(body, [*CompletionCreateParamsStreaming.__annotations__, *self.extra_fields])
        system, *messages = body["messages"]
        require(system["role"] == "system", "the system message must come first")
        require(messages[-1]["role"] != "assistant", "the last message is the assistant's")
        require(body.get("stream_options") == {"include_usage": True}, "usage was not asked for")
        for tool in body["tools"]:
            only_fields(tool["function"], ("name", "description", "parameters"))
            bounds = re.findall(rb'"max(?:Items|Length)":(\d+)', orjson.dumps(tool))
            require(all(int(bound) < 100 for bound in bounds), "too many repetitions in a grammar")
        tools = [tool["function"]["name"] for tool in body["tools"]]
        prompt = system["content"]
        seen = Seen(body["model"], prompt if isinstance(prompt, str) else prompt[0]["text"], tools)
        _read_messages(messages, seen)
        history = [(False, seen.system), (False, body["tools"])]
        history += [(m["role"] == "assistant", _comparable(m)) for m in messages]
        return Request(seen, history, cache_seconds=math.inf)

    def write(self, say: Say, usage: Usage, body: Json, compacts: bool) -> Stream:
        detail, signature = {"type": "reasoning.text", "index": 0}, token_hex(16)
        sealed = {"type": "reasoning.encrypted", "index": 1, "data": token_hex(16)}
        deltas: list[Json] = [{"role": "assistant", "content": None}]
        for piece in pieces(say.reasoning):
            deltas.append({"reasoning": piece, "reasoning_details": [detail | {"text": piece}]})
        deltas.append({"reasoning_details": [detail | {"signature": signature}, sealed]})
        deltas += [{"content": piece} for piece in pieces(say.text)]
        said: Json = {
            "role": "assistant",
            "content": say.text,
            "reasoning": say.reasoning,
            "reasoning_details": [detail | {"text": say.reasoning, "signature": signature}, sealed],
        }
        for index, call in enumerate(say.calls):
            head = {"id": call.id, "type": "function", "function": {"name": call.tool}}
            deltas.append({"tool_calls": [{"index": index, **head}]})
            for piece in pieces(text := argument_text(call)):
                deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
            whole = head | {"function": {"name": call.tool, "arguments": text}}
            said.setdefault("tool_calls", []).append(whole)
        natural = "tool_calls" if say.calls else "stop"
        stop = {"refusal": "content_filter", "truncated": "length"}.get(say.fault or "", natural)
        events: list[Json | str] = [{"choices": [{"index": 0, "delta": d}]} for d in deltas]
        events += [
            {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}]},
            {"choices": [], "usage": self.counts(usage), "system_fingerprint": self.fingerprint},
            "[DONE]",
        ]
        return Stream(_comparable(well_formed(said)), events, unfinished=-3)


def _parsed(arguments: str) -> Json | None:
    try:
        value = orjson.loads(arguments)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _comparable(message: Json) -> Json:
    """Arguments that were no JSON object cannot come back as they were."""
    calls = []
    for call in message.get("tool_calls", ()):
        arguments = _parsed(call["function"]["arguments"])
        sound = arguments and "INVALID_JSON" not in arguments
        calls.append(call if sound else call | {"function": call["function"]["name"]})
    return message | {"tool_calls": calls}


def _read_messages(messages: list[Json], seen: Seen) -> None:
    waiting: list[str] = []
    ids: list[str] = []
    previous = "system"
    for message in messages:
        role, content = message["role"], message["content"]
        require(role == "tool" or role != previous, "roles must alternate")
        require(role == "tool" or not waiting, "tool_calls must be followed by tool messages")
        previous = role
        if role == "assistant":
            calls = message.get("tool_calls", [])
            require(content or calls, "an assistant message needs content or tool_calls")
            for call in calls:
                require(_parsed(call["function"]["arguments"]) is not None, "unparsable arguments")
            waiting = [call["id"] for call in calls]
            ids += waiting
            seen.replies += 1
            continue
        if role == "tool":
            require(message["tool_call_id"] in waiting, "a tool message answers no call")
            require(isinstance(content, str), "a tool message holds only text")
            waiting.remove(message["tool_call_id"])
        for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if part["type"] == "image_url":
                seen.images.append(read_png_url(part["image_url"]["url"]))
            else:
                seen.heard.append(part["text"])
    require(not waiting, "tool_calls must be followed by tool messages")
    require(all(ids) and len(set(ids)) == len(ids), "tool call ids must be unique")
