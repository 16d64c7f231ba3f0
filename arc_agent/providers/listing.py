"""Reads what a server's list of models says of one of them."""

from contextlib import suppress

from arc_agent.providers import features
from arc_agent.providers.failures import Failure
from arc_agent.providers.reply import Json
from configs.schema import Price, Profile

_MODELS_SHOWN = 8
_LISTED_PRICES = {
    "input": "prompt",
    "output": "completion",
    "cache_read": "input_cache_read",
    "cache_write": "input_cache_write",
}
# As llama.cpp, vLLM and SGLang, OpenRouter, Groq and Mistral name the size of the context.
_CONTEXT_FIELDS = (
    *("n_ctx", "max_model_len", "context_length", "context_window", "max_context_length"),
)


def as_listed(profile: Profile, listed: list[Json]) -> Profile:
    """Return the profile with what the list adds to it, and without what the model lacks."""
    model = _entry(profile, listed)
    if "tools" not in (model.get("supported_parameters") or ["tools"]):
        raise Failure("fatal", "this model cannot call tools")
    if "image" not in ((model.get("architecture") or {}).get("input_modalities") or ["image"]):
        profile = features.without(profile, [features.VISION])
    price = profile.price
    with suppress(KeyError, TypeError, ValueError):
        rates = model["pricing"]
        given = {ours: rates[theirs] for ours, theirs in _LISTED_PRICES.items() if theirs in rates}
        price = price or Price(**{name: float(rate) * 1e6 for name, rate in given.items()})
    facts = model | (model.get("meta") or {})
    sizes = [profile.context_tokens, *map(facts.get, _CONTEXT_FIELDS)]
    most = (model.get("top_provider") or {}).get("max_completion_tokens")
    return profile.model_copy(
        update={
            "price": price,
            "output_ceiling": profile.output_ceiling or most,
            "context_tokens": min((n for n in sizes if isinstance(n, int) and n > 0), default=None),
        }
    )


def _entry(profile: Profile, listed: list[Json]) -> Json:
    # Gemini lists `models/ID`, and takes the id with or without that.
    served = {str(model.get("id")).removeprefix("models/"): model for model in listed}
    # OpenRouter takes unlisted suffixes such as `:nitro`, and Ollama implies `:latest`.
    name = profile.id.removeprefix("models/")
    for known in (name, name.rpartition(":")[0], f"{name}:latest"):
        if known in served:
            return served[known]
    choices = ", ".join([*served][:_MODELS_SHOWN]) + ", …" * (len(served) > _MODELS_SHOWN)
    raise Failure("fatal", f"no such model at {profile.url}, which has: {choices}")
