"""Estimates of token counts, for what a server did not report or may have cut."""

import math
import re
from collections.abc import Sequence
from typing import Any

import orjson

from arc_agent.providers.pricing import cost
from configs.schema import Profile
from events.folds.dialogue import Conversation
from events.types import ModelReplied
from events.values import Usage

# Until a server has counted some, prose is taken at the first rate and frames at the second.
_CHARACTERS_PER_TOKEN, _FRAME_CHARACTERS_PER_TOKEN = 3, 1.3
_SHORTEST_SAMPLE = 200
# Reasoning is hidden or summarised, so only time shows its length. This pace errs on the high side.
_TOKENS_PER_SECOND = 100
# Hardly any tokenizer joins words, or more than three digits.
_AT_LEAST_A_TOKEN = re.compile(r"[^\W\d_]+|\d{1,3}")
# Upper bounds for one image, and for what a server puts around a message or a list of tools.
_IMAGE_TOKENS, _FRAMING_TOKENS, _PREAMBLE_TOKENS = 2000, 50, 1000


def unreported(
    profile: Profile, conversation: Conversation, known: Usage, characters: int, seconds: float
) -> Usage:
    """Estimate what a call used beyond `known`, from how much it wrote and for how long."""
    written = max(characters / _CHARACTERS_PER_TOKEN, seconds * _TOKENS_PER_SECOND)
    output = max(min(math.ceil(written), profile.max_output_tokens) - known.output, 0)
    if known.prompt:
        return Usage(output=output)
    new = next_prompt_tokens(conversation) - conversation.tokens
    return Usage(input=max(new, 0), cache_read=conversation.tokens, output=output)


def opening_tokens(system: str, tools: Sequence[dict[str, Any]]) -> int:
    return (len(system) + len(orjson.dumps(tools))) // _CHARACTERS_PER_TOKEN


def next_prompt_tokens(conversation: Conversation) -> int:
    """What the server last counted, and the text since then at the rate that its counts show."""
    counted = opening_tokens(conversation.opening.system, conversation.opening.tools)
    characters = images = sampled_characters = sampled_tokens = 0
    reported = False
    for turn in conversation.turns:
        if not isinstance(turn, ModelReplied):
            characters, images = characters + len(turn.text), images + bool(turn.image)
            continue
        # A template that drops earlier reasoning shrinks the prompt, which shows no rate.
        if reported and not images and (added := turn.usage.prompt - counted) > 0:
            sampled_characters += characters
            sampled_tokens += added
        counted = turn.context_tokens or (turn.usage + turn.unreported).total
        characters, images, reported = 0, 0, turn.usage.prompt > 0
    rate = 1 / _FRAME_CHARACTERS_PER_TOKEN
    if sampled_characters >= _SHORTEST_SAMPLE:
        rate = min(sampled_tokens / sampled_characters, 1)
    return counted + math.ceil(characters * rate)


def greatest_price(profile: Profile, conversation: Conversation) -> float:
    """The most that the next call can cost: nothing is cached, and the reply runs to its limit."""
    prompt, output = _most_prompt_tokens(conversation), profile.max_output_tokens
    usages = Usage(input=prompt, output=output), Usage(cache_write=prompt, output=output)
    # A provider that compacts reads the prompt and writes a summary, and then answers.
    passes = 2 if profile.compaction == "provider" and prompt >= profile.handover_tokens else 1
    return passes * max(cost(profile, usage) or 0 for usage in usages)


def _most_prompt_tokens(conversation: Conversation) -> int:
    """The server has counted all up to its last reply. In the rest, no token is under a byte."""
    opening = conversation.opening
    most = len(opening.system.encode()) + len(orjson.dumps(opening.tools)) + _PREAMBLE_TOKENS
    for turn in conversation.turns:
        if isinstance(turn, ModelReplied):
            most = turn.context_tokens or (turn.usage + turn.unreported).total or most
        else:
            most += len(turn.text.encode()) + _IMAGE_TOKENS * bool(turn.image)
        most += _FRAMING_TOKENS
    return most


def fewest_prompt_tokens(conversation: Conversation) -> int:
    """Return a lower bound, from the words and from what the server reported of earlier prompts."""
    opening, replied = conversation.opening, 0
    fewest = _count(opening.system) + _count(orjson.dumps(opening.tools).decode())
    for turn in conversation.turns:
        if isinstance(turn, ModelReplied):
            # A chat template may drop the reasoning of earlier replies.
            fewest = max(fewest, turn.usage.prompt - replied)
            replied += turn.usage.output
        fewest += _count(turn.text)
    return fewest


def _count(text: str) -> int:
    return len(_AT_LEAST_A_TOKEN.findall(text))
