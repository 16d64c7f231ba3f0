"""OpenAI's Responses API, stateless: every request carries the whole conversation."""

from hashlib import sha256
from typing import Any

import openai
import orjson

from arc_agent.providers.caching import lasts_long
from arc_agent.providers.failures import Failure, cut_short, out_of_tokens, reported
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
from arc_agent.providers.reply import Draft, Json, as_object, is_empty, turns_for
from configs.schema import Profile
from events.folds.dialogue import Conversation, Turn
from events.types import AgentTold, ModelReplied


class OpenAIResponses:
    def __init__(self, profile: Profile, key: str) -> None:
        self._client = make_client(profile, key)
        # Each resource is imported on first use, which must not be on the event loop.
        self._responses, self._models = self._client.responses, self._client.models

    def request(self, profile: Profile, conversation: Conversation, cache_key: str) -> Json:
        opening, turns = conversation.opening, turns_for(profile, conversation)
        request: Json = {
            "model": profile.id,
            "max_output_tokens": profile.max_output_tokens,
            "instructions": opening.system,
            # Strict mode, the default, would make every optional argument required.
            "tools": [{"type": "function", **function(t), "strict": False} for t in opening.tools],
            "input": [item for turn in turns for item in _items(turn, profile.vision)],
            "store": False,
            # At most 64 characters are allowed.
            "prompt_cache_key": sha256(cache_key.encode()).hexdigest(),
            "extra_body": profile.extra_body,
        }
        if profile.thinking:
            request["include"] = ["reasoning.encrypted_content"]
        if profile.thinking and profile.reasoning_summary:
            request["reasoning"] = {"summary": "auto"}
        if profile.effort:
            request.setdefault("reasoning", {})["effort"] = profile.effort
        if profile.service_tier:
            request["service_tier"] = profile.service_tier
        if lasts_long(profile):
            request["prompt_cache_options"] = {"ttl": profile.cache_ttl}
        if profile.compaction == "provider":
            compaction = {"type": "compaction", "compact_threshold": profile.handover_tokens}
            request["context_management"] = [compaction]
        return request

    async def stream(self, request: Json, draft: Draft) -> None:
        items: list[Json] = []
        response: Json = {}
        async with await self._responses.create(**request, stream=True) as events:
            async for event in events:
                match event.type:
                    case kind if kind.endswith((".delta", "output_item.added")):
                        draft.count_output(getattr(event, "delta", ""))
                    case "response.output_item.done":
                        items.append(event.item.to_dict(warnings=False))
                    case "response.completed" | "response.incomplete" | "response.failed":
                        response = event.response.to_dict(warnings=False)
                        usage: Any = response.get("usage") or {}
                        draft.usage_is_final, draft.terms = bool(usage), terms_in(response)
                        draft.usage = split_usage(
                            usage.get("input_tokens"),
                            usage.get("input_tokens_details"),
                            usage.get("output_tokens"),
                        )
                    case "error":
                        raise reported(
                            {"code": event.code, "message": event.message, "param": event.param}
                        )
        _require_complete(response)
        for item in items:
            _take(item, draft)

    async def check(self, profile: Profile) -> Profile:
        if profile.cloud:
            # A cloud does not list a model under the name of its deployment.
            await try_key(self._client, "/responses", profile.id, 401, 403, 404)
            return profile
        try:
            await self._models.retrieve(profile.id)
        except openai.NotFoundError:
            # The servers of open models have a list, and no page for each model.
            return as_listed(profile, await listed_models(self._client))
        except openai.APIStatusError as error:
            # A restricted key may be allowed to call a model, yet not to look it up.
            if "api.model.read" not in error.message:
                raise
        return profile

    async def close(self) -> None:
        await self._client.close()


def _items(turn: Turn, vision: bool) -> tuple[Json, ...]:
    if isinstance(turn, ModelReplied):
        return () if is_empty(turn) else _sent_back(turn)
    content: str | list[Json] = turn.text
    if vision and turn.image:
        content = [
            {"type": "input_text", "text": turn.text},
            {"type": "input_image", "image_url": image_url(turn.image), "detail": "auto"},
        ]
    if isinstance(turn, AgentTold):
        return ({"role": "user", "content": content},)
    return ({"type": "function_call_output", "call_id": turn.call_id, "output": content},)


def _sent_back(reply: ModelReplied) -> tuple[Json, ...]:
    """Verbatim, except for arguments that the server would fail to parse in every later request."""
    broken = {
        call.id: {"arguments": orjson.dumps(as_object(call.arguments)).decode()}
        for call in reply.calls
        if isinstance(call.arguments, str)
    }
    return tuple(item | broken.get(item.get("call_id", ""), {}) for item in reply.output)


def _require_complete(response: Json) -> None:
    match response.get("status"), (response.get("incomplete_details") or {}).get("reason"):
        case "completed", _:
            return
        case "failed", _:
            raise reported(response.get("error"))
        case "incomplete", "max_output_tokens":
            raise out_of_tokens()
        case "incomplete", "content_filter":
            raise Failure("refusal", "a content filter stopped the reply")
        case "incomplete", reason:
            raise Failure("transient", f"the reply stopped early: {reason}")
    raise cut_short()


def _take(item: Json, draft: Draft) -> None:
    match item["type"]:
        case "message":
            for part in item["content"]:
                if part["type"] == "refusal":
                    raise Failure("refusal", part["refusal"])
                draft.text.append(part.get("text", ""))
        case "reasoning":
            parts = item.get("summary") or item.get("content") or []
            draft.reasoning += [part["text"] for part in parts]
        case "function_call":
            call = draft.add_call(item.get("call_id"), item.get("name"), item["arguments"])
            item["call_id"] = call.id
    draft.output.append(item)
