"""Chat Completions, as vLLM, llama.cpp, Ollama, OpenRouter, Gemini and their like serve it."""

from itertools import groupby

import orjson

from arc_agent.providers.caching import cache_mark, lifetimes
from arc_agent.providers.estimates import fewest_prompt_tokens
from arc_agent.providers.failures import MALFORMED, Failure, cut_short, out_of_tokens
from arc_agent.providers.listing import as_listed
from arc_agent.providers.openai_client import (
    function,
    image_url,
    listed_models,
    make_client,
    split_usage,
    try_key,
)
from arc_agent.providers.pricing import terms_in
from arc_agent.providers.reply import Draft, Json, as_object, told_in_answers
from configs.schema import Profile
from events.folds.dialogue import Conversation, Turn
from events.types import AgentTold, ModelReplied, ToolAnswered

# llama.cpp writes `reasoning_content`; vLLM and OpenRouter write `reasoning`.
TEXT_FIELDS = ("content", "reasoning_content", "reasoning", "refusal")
LONGEST_BOUND = 16
# No server cuts a prompt to less than this, so a smaller count is simply not a real one.
SHORTEST_CUT_PROMPT = 1024


class ChatCompletions:
    def __init__(self, profile: Profile, key: str) -> None:
        self._client = make_client(profile, key)
        # Each resource is imported on first use, which must not be on the event loop.
        self._completions = self._client.chat.completions

    def request(self, profile: Profile, conversation: Conversation, cache_key: str) -> Json:
        opening = conversation.opening
        tools = [_without_long_bounds(function(tool)) for tool in opening.tools]
        request: Json = {
            "model": profile.id,
            "max_tokens": profile.max_output_tokens,
            "tools": [{"type": "function", "function": tool} for tool in tools],
            "messages": [
                {"role": "system", "content": opening.system},
                *_messages(told_in_answers(conversation.turns), profile.vision),
            ],
            "stream_options": {"include_usage": True},
            "extra_body": profile.extra_body,
        }
        if profile.effort:
            request["reasoning_effort"] = profile.effort
        if profile.service_tier:
            request["service_tier"] = profile.service_tier
        if lifetimes(profile):
            # The first mark lets all games share tools and prompt; the other follows the last turn.
            mark = {"cache_control": cache_mark(profile)}
            request["messages"][0]["content"] = [{"type": "text", "text": opening.system, **mark}]
            request["extra_body"] = mark | profile.extra_body
        return request

    async def stream(self, request: Json, draft: Draft) -> None:
        message: Json = {"role": "assistant", "content": ""}
        finish_reason, is_ollama = None, False
        async with await self._completions.create(**request, stream=True) as chunks:
            async for typed_chunk in chunks:
                chunk: Json = typed_chunk.to_dict(warnings=False)
                is_ollama |= chunk.get("system_fingerprint") == "fp_ollama"
                draft.terms |= terms_in(chunk)
                if usage := chunk.get("usage"):
                    _count(usage, draft)
                for choice in chunk.get("choices") or ():
                    _extend(message, choice.get("delta") or {}, draft)
                    finish_reason = choice.get("finish_reason") or finish_reason
        _require_whole_prompt(draft, is_ollama)
        _require_complete(finish_reason, message, draft)
        _take(message, draft)

    async def check(self, profile: Profile) -> Profile:
        profile = as_listed(profile, await listed_models(self._client))
        # Some servers list their models to anyone.
        await try_key(self._client, "/chat/completions", profile.id, 401, 403)
        return profile

    async def close(self) -> None:
        await self._client.close()


def _count(usage: Json, draft: Draft) -> None:
    prompt = usage.get("prompt_tokens") or 0
    # Gemini counts its thinking only in the total.
    output = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt)
    draft.usage = split_usage(prompt, usage.get("prompt_tokens_details"), output)
    draft.usage_is_final = draft.usage.total > 0
    if isinstance(billed := usage.get("cost"), int | float) and billed >= 0:
        # With the user's own key at OpenRouter, the cost is only its fee.
        upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") or 0
        draft.billed = billed + (upstream if usage.get("is_byok") else 0)


def _without_long_bounds(schema: Json) -> Json:
    """llama.cpp unrolls a bound into its grammar, and where that grows too large it uses none."""
    return {
        name: _without_long_bounds(value) if isinstance(value, dict) else value
        for name, value in schema.items()
        if not (name in ("maxItems", "maxLength") and value > LONGEST_BOUND)
    }


def _messages(turns: list[Turn], vision: bool) -> list[Json]:
    messages: list[Json] = []
    for _, group in groupby(turns, key=lambda turn: isinstance(turn, ModelReplied)):
        # Tool messages hold no images, and many chat templates take one user message at a time.
        parts: list[Json] = []
        for turn in group:
            if isinstance(turn, ModelReplied):
                messages.append(_sent_back(turn))
                continue
            if isinstance(turn, ToolAnswered):
                messages.append(
                    {"role": "tool", "tool_call_id": turn.call_id, "content": turn.text}
                )
            if isinstance(turn, AgentTold):
                parts.append({"type": "text", "text": turn.text})
            if vision and turn.image:
                parts.append({"type": "image_url", "image_url": {"url": image_url(turn.image)}})
        if any(part["type"] != "text" for part in parts):
            messages.append({"role": "user", "content": parts})
        elif parts:
            messages.append({"role": "user", "content": "\n\n".join(p["text"] for p in parts)})
    return messages


def _sent_back(reply: ModelReplied) -> Json:
    """Verbatim, except for arguments that the server would fail to parse in every later request."""
    message: Json = orjson.loads(orjson.dumps(reply.output[0]))
    for sent, call in zip(message.get("tool_calls", ()), reply.calls, strict=True):
        if isinstance(call.arguments, str) or not sent["function"]["arguments"].strip():
            sent["function"]["arguments"] = orjson.dumps(as_object(call.arguments)).decode()
    return message


def _extend(message: Json, delta: Json, draft: Draft) -> None:
    for name in TEXT_FIELDS:
        if delta.get(name):
            draft.count_output(delta[name])
            message[name] = message.get(name, "") + delta[name]
    for piece in delta.get("reasoning_details") or ():
        _extend_reasoning(message.setdefault("reasoning_details", []), piece)
    for piece in delta.get("tool_calls") or ():
        draft.count_output((piece.get("function") or {}).get("arguments"))
        _extend_calls(message.setdefault("tool_calls", []), piece)


def _extend_reasoning(details: list[Json], piece: Json) -> None:
    """OpenRouter streams a signed block in pieces, and wants it back whole."""
    field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    last = details[-1] if details else {}
    same_block = all(last.get(name) == piece.get(name) for name in ("type", "index"))
    if field and same_block and not last.get("signature"):
        text = (last.get(field) or "") + (piece.get(field) or "")
        last.update({name: value for name, value in piece.items() if value} | {field: text})
    else:
        details.append(piece)


def _extend_calls(calls: list[Json], piece: Json) -> None:
    index, given = piece.get("index"), piece.pop("function", None) or {}
    call = next((call for call in reversed(calls) if call["index"] == index), None)
    # Some servers give every call the same index, or none, so a new id also begins a call.
    if call is None or (given.get("name") and piece.get("id") and piece["id"] != call.get("id")):
        call = {"index": index, "type": "function", "function": {"name": "", "arguments": ""}}
        calls.append(call)
    call.update({name: value for name, value in piece.items() if value and name not in call})
    call["function"]["name"] = call["function"]["name"] or given.get("name") or ""
    arguments = given.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else orjson.dumps(arguments).decode()
    call["function"]["arguments"] += text


def _require_whole_prompt(draft: Draft, is_ollama: bool) -> None:
    """Ollama and some others drop what does not fit, and only their count shows it."""
    read, sent = draft.usage.prompt, fewest_prompt_tokens(draft.conversation)
    # A router's count varies with the machine behind it, so other servers get a wide margin.
    if SHORTEST_CUT_PROMPT <= read < (sent if is_ollama else sent / 2):
        raise Failure(
            "overflow",
            f"the server cut the prompt: it read {read} tokens of at least {sent}. Give it more "
            "context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768 or more), and keep "
            "handover_tokens below that",
        )


def _require_complete(finish_reason: str | None, message: Json, draft: Draft) -> None:
    # Gemini adds the filter's name.
    if str(finish_reason).startswith("content_filter") or message.get("refusal"):
        raise Failure("refusal", message.get("refusal") or "a content filter stopped the reply")
    if finish_reason is None:
        raise cut_short()
    if finish_reason == "length":
        if 0 < draft.usage.output < draft.profile.max_output_tokens / 2:
            raise Failure("overflow", "the reply reached the end of the context window")
        raise out_of_tokens()
    if MALFORMED.search(finish_reason):
        raise Failure("malformed", f"the server could not read the tool call: {finish_reason}")
    if finish_reason in ("error", "abort"):
        raise Failure("transient", f"the reply stopped early: {finish_reason}")


def _take(message: Json, draft: Draft) -> None:
    draft.text.append(message["content"])
    draft.reasoning.append(message.get("reasoning_content") or message.get("reasoning", ""))
    for sent in message.get("tool_calls", ()):
        del sent["index"]
        given = sent["function"]
        sent["id"] = draft.add_call(sent.get("id"), given["name"], given["arguments"]).id
    draft.output.append(message)
