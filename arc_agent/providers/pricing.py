"""What a call costs, by the profile's own price or by the table that genai-prices ships."""

from collections.abc import Mapping
from typing import Any

from arc_agent.providers.caching import LONG_WRITE, lasts_long
from configs.schema import Price, Profile
from events.values import Usage

# The settings that change a price, such as {"service_tier": "flex"}.
Terms = Mapping[str, str]

_TERMS, _SURCHARGED = ("service_tier", "speed"), {"priority", "fast", "ultrafast"}
_CLOUDS = {"bedrock": "aws", "vertex": "google", "azure": "azure"}


def terms_in(fields: Mapping[str, Any]) -> dict[str, str]:
    """Pick the terms from a request, or from a response, which says what was really granted."""
    return {name: fields[name] for name in _TERMS if isinstance(fields.get(name), str)}


def cost(profile: Profile, usage: Usage, granted: Terms | None = None) -> float | None:
    """Dollars, or None where no price is known."""
    if profile.price:
        return _at_price(profile.price, usage, lasts_long(profile))
    terms = {**_asked(profile), **(granted or {})}
    if not (lasts_long(profile) and usage.cache_write):
        return _at_list_price(profile, usage, terms)
    # The table lacks OpenAI's rate for a long cache, so the write is priced from the input's rate.
    as_input = usage.model_copy(update={"input": usage.input + usage.cache_write, "cache_write": 0})
    base = _at_list_price(profile, as_input, terms)
    prompt = _at_list_price(profile, Usage(input=usage.prompt), terms)
    if base is None or prompt is None:
        return None
    return base + (LONG_WRITE - 1) * prompt * usage.cache_write / usage.prompt


def cache_read_share(profile: Profile) -> float:
    """The price of a cached token over that of a new one, which is a tenth where none is known."""
    cached, new = (cost(profile, Usage(**{kind: 10_000})) for kind in ("cache_read", "input"))
    return cached / new if cached is not None and new else 0.1


def has_price(profile: Profile) -> bool:
    """For a tier that the table lacks it gives the standard price, which may be far too low."""
    sample = Usage(input=1, output=1)
    price = cost(profile, sample)
    if not profile.price and _SURCHARGED & set(_asked(profile).values()):
        return price != _at_list_price(profile, sample, {})
    return price is not None


def _asked(profile: Profile) -> Terms:
    return terms_in({"service_tier": profile.service_tier} | profile.extra_body)


def _at_price(price: Price, usage: Usage, long_cache: bool) -> float:
    cache_read = price.input if price.cache_read is None else price.cache_read
    cache_write = price.input if price.cache_write is None else price.cache_write
    if long_cache:
        cache_write = max(cache_write, LONG_WRITE * price.input)
    return (
        usage.input * price.input
        + usage.cache_read * cache_read
        + usage.cache_write * cache_write
        + usage.output * price.output
    ) / 1e6


def _at_list_price(profile: Profile, usage: Usage, terms: Terms) -> float | None:
    import genai_prices  # Slow, and a run with no model API never needs it.

    tokens = genai_prices.Usage(
        input_tokens=usage.prompt,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    seller: dict[str, Any] = {"provider_id": _CLOUDS.get(profile.cloud or "", profile.provider)}
    if profile.provider == "compatible":
        # Priced by its host: a model's name says nothing of what a server charges for it.
        seller = {"provider_api_url": profile.url}
    model = profile.id.removeprefix("models/")
    try:
        price = genai_prices.calc_price(tokens, model, price_context=terms, **seller)
    except LookupError:
        return None
    return float(price.total_price)
