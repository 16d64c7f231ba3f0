"""The parts of a request that a model may lack, and that a game can go on without."""

import re
from collections.abc import Collection, Iterator

from configs.schema import Profile

OUTPUT_CEILING, VISION = "output_ceiling", "vision"

# The words by which servers reject each feature. The smallest loss comes first.
_REJECTIONS = {
    "reasoning_summary": r"reasoning\.summary|reasoning summar",
    "highest_efforts": r"effort",
    "effort": r"effort",
    "adaptive_thinking": r"adaptive",
    "thinking": r"not support.{0,20}thinking|thinking.{0,20} not support"
    r"|encrypted content is not supported|unsupported parameter: .reasoning",
    # An image that a tool returns goes in a user's message, which Mistral's templates refuse.
    VISION: r"image|role .user. after role .tool.|roles must alternate",
    "long_cache": r"prompt_cache_options|\bttl\b",
    "compaction": r"context_management|compact",
    OUTPUT_CEILING: r"max_(output_|completion_)?tokens",
}


def named_in(detail: str) -> Iterator[str]:
    """The features that an error may be about."""
    return (name for name, words in _REJECTIONS.items() if re.search(words, detail, re.IGNORECASE))


def without(profile: Profile, features: Collection[str]) -> Profile:
    replacements: dict[str, dict[str, object]] = {
        "reasoning_summary": {"reasoning_summary": False},
        "highest_efforts": {"effort": "high"} if profile.effort in ("xhigh", "max") else {},
        "effort": {"effort": None},
        "adaptive_thinking": {"thinking": "budget"} if profile.thinking else {},
        "thinking": {"thinking": False},
        VISION: {"vision": False},
        "long_cache": {"cache_ttl": "30m" if profile.provider == "openai" else "5m"},
        "compaction": {"compaction": "notes"},
        OUTPUT_CEILING: {"output_ceiling": profile.max_output_tokens},
    }
    for name, fields in replacements.items():
        if name in features:
            profile = profile.model_copy(update=fields)
    return profile
