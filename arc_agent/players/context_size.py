"""Fits a language model's conversations into the context that its server has."""

from arc_agent.prompts.system import system_prompt
from arc_agent.providers.estimates import next_prompt_tokens, opening_tokens
from arc_agent.tools.registry import specifications
from arc_common.errors import BadInput
from configs.schema import Profile
from events.folds.dialogue import Conversation
from events.values import Policy

# Up to this size, a player gets the small prompt and views.
_SMALL_CONTEXT = 32_768
# Beside the prompt, a context must hold a briefing, some calls, and the notes for a handover.
_LEAST_ROOM, _SHORTEST_REPLY = 8000, 512
_HANDOVER_SHARE, _MARGIN_SHARE = 0.75, 0.06


def is_small(profile: Profile) -> bool:
    return profile.context_tokens is not None and profile.context_tokens <= _SMALL_CONTEXT


def require_room(name: str, profile: Profile, policy: Policy) -> None:
    if profile.context_tokens is None:
        return
    needed = opening_tokens(system_prompt(policy), specifications(policy)) + _LEAST_ROOM
    if profile.context_tokens < needed:
        raise BadInput(
            f"{name} has a context of {profile.context_tokens:,} tokens, and a game needs about "
            f"{round(needed, -3):,}. Give each request more: for llama.cpp, -c is shared by the "
            "-np slots, and for vLLM it is --max-model-len"
        )


def is_full(profile: Profile, conversation: Conversation) -> bool:
    """Where the provider compacts, a handover is only for when that has failed."""
    most = profile.handover_tokens * (2 if profile.compaction == "provider" else 1)
    if conversation.tokens >= most:
        return True
    if not (profile.context_tokens and conversation.tokens):
        return False
    return next_prompt_tokens(conversation) >= _HANDOVER_SHARE * profile.context_tokens


def is_past_saving(profile: Profile, conversation: Conversation) -> bool:
    """Whether an answer was so long that not even the notes could be written after it."""
    if not (profile.context_tokens and conversation.tokens):
        return False
    return _room(profile.context_tokens, conversation) < _SHORTEST_REPLY


def within_context(profile: Profile, conversation: Conversation) -> Profile:
    """vLLM refuses a request whose prompt and longest reply do not fit together."""
    if not profile.context_tokens:
        return profile
    room = max(_room(profile.context_tokens, conversation), _SHORTEST_REPLY)
    return profile.model_copy(update={"max_output_tokens": min(profile.max_output_tokens, room)})


def _room(context: int, conversation: Conversation) -> int:
    # The estimate may be low, and its error grows with the text that no server has counted.
    prompt = next_prompt_tokens(conversation)
    return context - prompt - (prompt - conversation.tokens) // 2 - int(_MARGIN_SHARE * context)
