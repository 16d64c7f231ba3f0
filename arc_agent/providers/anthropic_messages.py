"""Anthropic's Messages API."""

from base64 import b64encode
from typing import Any

import anthropic
import orjson
from anthropic.types import ModelCapabilities

from arc_agent.providers import features
from arc_agent.providers.anthropic_client import make_client
from arc_agent.providers.caching import cache_mark
from arc_agent.providers.failures import Failure, cut_short, out_of_tokens
from arc_agent.providers.listing import as_listed
from arc_agent.providers.pricing import terms_in
from arc_agent.providers.reply import Draft, Json, as_object, is_empty, turns_for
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
TEXT_DELTAS = ("text", "thinking", "partial_json")
COMPACTION, COMPACTION_BETA = "compact_20260112", "compact-2026-01-12"
SMALLEST_BUDGET = 1024


class AnthropicMessages:
    def __init__(self, profile: Profile, key: str) -> None:
        self._client = client = make_client(profile, key)
        # Each resource is imported on first use, which must not be on the event loop.
        compacts = profile.compaction == "provider"
        self._messages: Any = client.beta.messages if compacts else client.messages
        # The clouds have no facts about their models.
        self._models = client.models if type(client) is anthropic.AsyncAnthropic else None

    def request(self, profile: Profile, conversation: Conversation, cache_key: str) -> Json:
        cache, opening = cache_mark(profile), conversation.opening
        messages = _messages(turns_for(profile, conversation), profile.vision)
        request: Json = {
            "model": profile.id,
            "max_tokens": profile.max_output_tokens,
            # This mark lets all games share tools and prompt; the other follows the last turn.
            "system": [{"type": "text", "text": opening.system, "cache_control": cache}],
            "tools": list(opening.tools),
            "messages": messages,
            "extra_body": profile.extra_body,
        }
        if profile.cloud:
            # A mark on the block itself is the form that every cloud takes.
            messages[-1]["content"][-1]["cache_control"] = cache
        else:
            request["cache_control"] = cache
        if profile.thinking is True:
            request["thinking"] = {"type": "adaptive", "display": "summarized"}
        elif profile.thinking and (budget := profile.max_output_tokens // 2) >= SMALLEST_BUDGET:
            request["thinking"] = {"type": "enabled", "budget_tokens": budget}
        if profile.effort:
            request["output_config"] = {"effort": profile.effort}
        if profile.service_tier:
            request["service_tier"] = profile.service_tier
        if profile.compaction == "provider":
            trigger = {"type": "input_tokens", "value": profile.handover_tokens}
            request["context_management"] = {"edits": [{"type": COMPACTION, "trigger": trigger}]}
            request["betas"] = [COMPACTION_BETA]
        return request

    async def stream(self, request: Json, draft: Draft) -> None:
        # The SDK's own accumulator completes half a tool call into one that looks valid.
        blocks: dict[int, Json] = {}
        ending: Json = {}
        totals: Json = {}
        async with await self._messages.create(**request, stream=True) as events:
            async for typed_event in events:
                event: Json = typed_event.to_dict(warnings=False)
                match event["type"]:
                    case "message_start":
                        _count(event["message"]["usage"], totals, draft)
                    case "content_block_start":
                        blocks[event["index"]] = event["content_block"]
                        draft.count_output()
                    case "content_block_delta":
                        _extend(blocks[event["index"]], event["delta"])
                        draft.count_output(*map(event["delta"].get, TEXT_DELTAS))
                    case "message_delta":
                        _count(event["usage"], totals, draft)
                        ending, draft.usage_is_final = event["delta"], True
        _require_complete(ending)
        for block in blocks.values():
            _take(block, draft)

    async def check(self, profile: Profile) -> Profile:
        if not self._models:
            greeting = [{"role": "user", "content": "Hello"}]
            await self._messages.count_tokens(model=profile.id, messages=greeting)
            return profile
        try:
            model = await self._models.retrieve(profile.id)
        except anthropic.NotFoundError:
            # The servers of open models have a list, and no page for each model.
            listed = (await self._models.list()).data
            return as_listed(profile, [entry.to_dict(warnings=False) for entry in listed])
        if model.lifecycle == "retired":
            raise Failure("fatal", "this model is retired")
        for name in "max_output_tokens", "output_ceiling":
            if model.max_tokens and (getattr(profile, name) or 0) > model.max_tokens:
                raise Failure("fatal", f"{name} can be at most {model.max_tokens}")
        if model.capabilities:
            profile = features.without(profile, _lacking(model.capabilities, profile))
        ceiling = profile.output_ceiling or model.max_tokens
        return profile.model_copy(update={"output_ceiling": ceiling})

    async def close(self) -> None:
        await self._client.close()


def _lacking(capabilities: ModelCapabilities, profile: Profile) -> list[str]:
    """What the server says nothing about is assumed to work."""

    def lacks(*path: str) -> bool:
        found: Any = capabilities
        for name in path:
            found = getattr(found, name, None)
        return getattr(found, "supported", None) is False

    has_no_xhigh = (
        profile.effort == "xhigh" and capabilities.effort and not capabilities.effort.xhigh
    )
    findings = {
        "highest_efforts": has_no_xhigh or lacks("effort", profile.effort or "high"),
        "effort": lacks("effort"),
        "adaptive_thinking": lacks("thinking", "types", "adaptive"),
        "thinking": lacks("thinking"),
        features.VISION: lacks("image_input"),
        "compaction": lacks("context_management") or lacks("context_management", COMPACTION),
    }
    return [name for name, lacking in findings.items() if lacking]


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


def _count(news: Json, totals: Json, draft: Draft) -> None:
    """Counts are cumulative, and a later event repeats only some of them."""
    totals.update({name: value for name, value in news.items() if value is not None})
    draft.usage, draft.terms = _usage(totals), terms_in(totals)
    # What a compaction used is billed, but is neither in the totals nor in the context.
    for iteration in totals.get("iterations", ()):
        if iteration.get("type") == "compaction":
            draft.context_tokens = _usage(totals).total
            draft.usage += _usage(iteration)


def _usage(counts: Json) -> Usage:
    return Usage(**{ours: counts.get(theirs) or 0 for theirs, ours in USAGE_FIELDS.items()})


def _extend(block: Json, delta: Json) -> None:
    for name in TEXT_DELTAS:
        if name in delta:
            block[name] = block.get(name, "") + delta[name]
    for name in "signature", "content", "encrypted_content":
        if name in delta:
            block[name] = delta[name]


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
