"""Anthropic's Messages API."""

from base64 import b64encode

import anthropic
import orjson

from arc_agent.providers.failures import Failure, cut_short, out_of_tokens
from arc_agent.providers.reply import Draft, Json, as_object, is_empty
from configs.schema import Profile
from events.folds.dialogue import Conversation, Turn
from events.types import AgentTold, ModelReplied
from events.values import Usage

USAGE_FIELDS = {
    "input_tokens": "input",
    "cache_read_input_tokens": "cache_read",
    "cache_creation_input_tokens": "cache_write",
    "output_tokens": "output",
}


class AnthropicMessages:
    def __init__(self, profile: Profile, key: str) -> None:
        self._client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=profile.url,
            max_retries=0,
            timeout=anthropic.Timeout(profile.timeout_seconds, connect=10),
        )
        # Each resource is imported on first use, which must not be on the event loop.
        self._messages, self._models = self._client.messages, self._client.models

    def request(self, profile: Profile, conversation: Conversation, cache_key: str) -> Json:
        cache = {"type": "ephemeral", "ttl": profile.cache_ttl}
        opening = conversation.opening
        request: Json = {
            "model": profile.id,
            "max_tokens": profile.max_output_tokens,
            # This mark lets all games share tools and prompt; the other follows the last turn.
            "system": [{"type": "text", "text": opening.system, "cache_control": cache}],
            "cache_control": cache,
            "tools": list(opening.tools),
            "messages": _messages(conversation.turns, profile.vision),
            "extra_body": profile.extra_body,
        }
        if profile.thinking:
            request["thinking"] = {"type": "adaptive", "display": "summarized"}
        if profile.effort:
            request["output_config"] = {"effort": profile.effort}
        return request

    async def stream(self, request: Json, draft: Draft) -> None:
        # The SDK's own accumulator completes half a tool call into one that looks valid.
        blocks: dict[int, Json] = {}
        ending: Json = {}
        async with await self._messages.create(**request, stream=True) as events:
            async for typed_event in events:
                event: Json = typed_event.to_dict(warnings=False)
                match event["type"]:
                    case "message_start":
                        draft.usage = _updated(draft.usage, event["message"]["usage"])
                    case "content_block_start":
                        blocks[event["index"]] = event["content_block"]
                    case "content_block_delta":
                        _extend(blocks[event["index"]], event["delta"])
                    case "message_delta":
                        draft.usage = _updated(draft.usage, event["usage"])
                        ending = event["delta"]
        _require_complete(ending)
        for block in blocks.values():
            _take(block, draft)

    async def check(self, profile: Profile) -> None:
        model = await self._models.retrieve(profile.id)
        if model.lifecycle == "retired":
            raise Failure("fatal", "this model is retired")
        if model.max_tokens and profile.max_output_tokens > model.max_tokens:
            raise Failure("fatal", f"max_output_tokens can be at most {model.max_tokens}")

    async def close(self) -> None:
        await self._client.close()


def _messages(turns: list[Turn], vision: bool) -> list[Json]:
    messages: list[Json] = []
    for turn in turns:
        if isinstance(turn, ModelReplied):
            role = "assistant"
            # The API writes empty text blocks, but does not take them back.
            blocks = [] if is_empty(turn) else [b for b in turn.output if b.get("text") != ""]
        elif isinstance(turn, AgentTold):
            role, blocks = "user", _content(turn.text, turn.image if vision else b"")
        else:
            result = {
                "type": "tool_result",
                "tool_use_id": turn.call_id,
                "content": _content(turn.text, turn.image if vision else b""),
                "is_error": turn.is_error,
            }
            role, blocks = "user", [result]
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks})
    return messages


def _content(text: str, image: bytes) -> list[Json]:
    blocks: list[Json] = [{"type": "text", "text": text if text.strip() else "(no text)"}]
    if image:
        source = {"type": "base64", "media_type": "image/png", "data": b64encode(image).decode()}
        blocks.append({"type": "image", "source": source})
    return blocks


def _updated(usage: Usage, totals: Json) -> Usage:
    """Counts are cumulative, and a later event repeats only some of them."""
    counts = {ours: totals.get(theirs) for theirs, ours in USAGE_FIELDS.items()}
    return Usage(**dict(usage) | {name: n for name, n in counts.items() if n is not None})


def _extend(block: Json, delta: Json) -> None:
    for name in "text", "thinking", "partial_json":
        if name in delta:
            block[name] = block.get(name, "") + delta[name]
    if "signature" in delta:
        block["signature"] = delta["signature"]


def _require_complete(ending: Json) -> None:
    match ending.get("stop_reason"):
        case "end_turn" | "tool_use" | "stop_sequence":
            return
        case None:
            raise cut_short()
        case "max_tokens":
            raise out_of_tokens()
        case "model_context_window_exceeded":
            raise Failure("overflow", "the reply reached the end of the context window")
        case "refusal":
            explanation = (ending.get("stop_details") or {}).get("explanation")
            raise Failure("refusal", explanation or "the model refused")
        case reason:
            raise Failure("transient", f"the reply stopped early: {reason}")


def _take(block: Json, draft: Draft) -> None:
    match block["type"]:
        case "text":
            draft.text.append(block["text"])
        case "thinking":
            draft.reasoning.append(block["thinking"])
        case "tool_use":
            arguments = block.pop("partial_json", "") or orjson.dumps(block["input"]).decode()
            call = draft.add_call(block.get("id"), block.get("name"), arguments)
            block.update(id=call.id, input=as_object(call.arguments))
    draft.output.append(block)
