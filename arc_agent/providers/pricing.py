"""What a call costs, by the profile's own price or by the table that genai-prices ships."""

from configs.schema import Price, Profile
from events.values import Usage


def cost(profile: Profile, usage: Usage) -> float | None:
    """Dollars, or None where no price is known."""
    if profile.price:
        return _at_price(profile.price, usage)
    return _at_list_price(profile, usage)


def has_price(profile: Profile) -> bool:
    return cost(profile, Usage(input=1, output=1)) is not None


def _at_price(price: Price, usage: Usage) -> float:
    cache_read = price.input if price.cache_read is None else price.cache_read
    cache_write = price.input if price.cache_write is None else price.cache_write
    return (
        usage.input * price.input
        + usage.cache_read * cache_read
        + usage.cache_write * cache_write
        + usage.output * price.output
    ) / 1e6


def _at_list_price(profile: Profile, usage: Usage) -> float | None:
    import genai_prices  # Slow, and a run with no model API never needs it.

    for_an_hour = profile.provider == "anthropic" and profile.cache_ttl == "1h"
    tokens = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        cache_write_1h_tokens=usage.cache_write if for_an_hour else None,
        output_tokens=usage.output,
    )
    try:
        if profile.provider == "compatible":
            # Priced by its host: a model's name says nothing of what a server charges for it.
            price = genai_prices.calc_price(tokens, profile.id, provider_api_url=profile.url)
        else:
            price = genai_prices.calc_price(tokens, profile.id, provider_id=profile.provider)
    except LookupError:
        return None
    return float(price.total_price)
