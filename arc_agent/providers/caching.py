"""How long a provider is asked to keep a conversation in its prompt cache."""

from collections.abc import Sequence
from typing import NamedTuple

from configs.schema import Profile
from events.folds.model_calls import Gap

# Both providers charge about these multiples of the price of input.
SHORT_WRITE, LONG_WRITE = 1.25, 2.0


class Lifetimes(NamedTuple):
    short: str
    short_seconds: int
    long: str
    long_seconds: int


_CLAUDE, _OPENAI = Lifetimes("5m", 300, "1h", 3600), Lifetimes("30m", 1800, "12h", 12 * 3600)


def lifetimes(profile: Profile) -> Lifetimes | None:
    """Return None for a server that offers no choice. Routers call Claude `anthropic/…`."""
    if profile.provider == "openai":
        return _OPENAI
    is_claude = profile.provider == "anthropic" or profile.id.lstrip("~").startswith("anthropic/")
    return _CLAUDE if is_claude else None


def lasts_long(profile: Profile) -> bool:
    choice = lifetimes(profile)
    return choice is not None and profile.cache_ttl == choice.long


def cache_mark(profile: Profile) -> dict[str, str]:
    """Claude caches only what is marked with this."""
    return {"type": "ephemeral", "ttl": _CLAUDE.long if lasts_long(profile) else _CLAUDE.short}


def cheaper_lifetime(choice: Lifetimes, gaps: Sequence[Gap], read: float) -> str:
    """Return the lifetime that would have cost less over these gaps between calls.

    `read` is the price of a token from the cache, as a share of the price of input.
    """
    lost = sum(
        gap.cached for gap in gaps if choice.short_seconds < gap.seconds <= choice.long_seconds
    )
    written = sum(gap.added for gap in gaps)
    saves = lost * (SHORT_WRITE - read) > written * (LONG_WRITE - SHORT_WRITE)
    return choice.long if saves else choice.short
