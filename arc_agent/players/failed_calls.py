"""How a language model's episode recovers from failed calls, and when it gives up."""

import random
import re
from collections.abc import Collection, Iterable

from arc_agent.providers import features
from arc_agent.providers.caching import cheaper_lifetime, lifetimes
from arc_agent.providers.pricing import cache_read_share
from configs.schema import Config, Profile
from events import types as e
from events.folds.model_calls import ModelCalls

_LONGEST_BACKOFF, _MOST_DOUBLINGS, _LONGEST_RETRY_AFTER = 120.0, 6, 900.0
_MOST_TRUNCATIONS = 3
_USUAL_CEILING = 128_000
# A failure with this much output was no outage: it cost real money.
_WASTED_TOKENS = 1000
_LOWER_EFFORT = {"max": "high", "xhigh": "high", "high": "medium", "medium": "low"}
_FAILURES_PER_NOTICE = 10
_SEQUELS = {
    "transient": "The game waits and tries again.",
    "quota": "The game is paused until the account has balance or quota again.",
    "refusal": "The game goes on in a fresh conversation.",
    "overflow": "The game goes on in a fresh conversation.",
    "truncated": "The model is asked again.",
    "malformed": "The model is told so, and is asked again.",
    "unsupported": "The game goes on without {feature}.",
}


def count(episode: ModelCalls, *causes: e.FailureCause) -> int:
    """Count the failures with these causes since the last good reply."""
    return sum(failure.cause in causes for failure in episode.failures)


def next_profile(profile: Profile, episode: ModelCalls, lacking: Collection[str] = ()) -> Profile:
    """Return the profile of the next call, given what the earlier calls have shown."""
    profile = features.without(profile, {*episode.unsupported, *lacking})
    changes: dict[str, object] = {}
    if profile.cache_ttl == "auto" and (choice := lifetimes(profile)):
        read = cache_read_share(profile) if episode.call_gaps else 0
        changes["cache_ttl"] = cheaper_lifetime(choice, episode.call_gaps, read)
    if episode.truncations:
        changes["max_output_tokens"] = _ceiling(profile)
    effort: str | None = profile.effort
    for _ in range(times_asked_for_less(profile, episode)):
        changes["effort"] = effort = _LOWER_EFFORT.get(effort or "", effort)
    return profile.model_copy(update=changes)


def _ceiling(profile: Profile) -> int:
    # An unknown server's context may be small, so its limit is raised only if it is known.
    usual = 0 if profile.provider == "compatible" else _USUAL_CEILING
    return max(profile.output_ceiling or usual, profile.max_output_tokens)


def times_asked_for_less(profile: Profile, episode: ModelCalls) -> int:
    """The first reply that is cut off gets more room instead, if the model has any."""
    in_a_row = count(episode, "truncated")
    has_room = _ceiling(features.without(profile, episode.unsupported)) > profile.max_output_tokens
    return in_a_row - (has_room and 0 < in_a_row == episode.truncations)


def with_feature(
    failure: e.ModelCallFailed, profile: Profile, episode: ModelCalls
) -> e.ModelCallFailed:
    """Mark a rejection as `unsupported` if it names a feature that the next call can leave out."""
    if failure.cause in ("fatal", "overflow"):
        sent = next_profile(profile, episode).model_dump(exclude={"output_ceiling"})
        for name in features.named_in(failure.detail):
            if failure.cause == "overflow" and name != features.OUTPUT_CEILING:
                continue
            if (
                next_profile(profile, episode, [name]).model_dump(exclude={"output_ceiling"})
                != sent
            ):
                return failure.model_copy(update={"cause": "unsupported", "feature": name})
    return failure


def malformed_call(detail: str) -> e.AgentTold:
    text = f"Your tool call could not be read, so nothing was done ({detail[:300]}). Send it again."
    return e.AgentTold(purpose="nudge", text=text)


def call_in_text(reply: e.ModelReplied, tools: Iterable[str]) -> e.AgentTold | None:
    """A server that cannot parse a model's call passes it on as the text of the reply."""
    names = "|".join(map(re.escape, tools))
    marks = rf"<tool_call>|\[TOOL_CALLS\]|<function=|\"name\":\s*\"({names})\"|\b({names})\("
    if not re.search(marks, reply.text):
        return None
    return malformed_call("it came as text: use your format for tool calls, with valid JSON")


def ending(episode: ModelCalls, config: Config) -> e.EpisodeEnded | None:
    if not episode.failures:
        return None
    name, last, retries = episode.model, episode.failures[-1], config.limits.max_retries
    times = count(episode, last.cause)
    detail = f"{name} failed {len(episode.failures)} times in a row: {last.detail}"
    match last.cause:
        case "fatal":
            return e.EpisodeEnded.because("player_failed", f"{name} failed: {last.detail}")
        case "overflow" if times > 1:
            detail = f"even a fresh conversation is too long for {name}: {last.detail}"
            return e.EpisodeEnded.because("player_failed", detail)
        case "truncated" if times >= min(_MOST_TRUNCATIONS, retries + 1):
            advice = "lower its effort, or raise its max_output_tokens"
            return e.EpisodeEnded.because("player_failed", f"{detail}; {advice}")
        case "refusal" | "malformed" if times > retries:
            return e.EpisodeEnded.because("player_failed", detail)
        case "quota" if episode.seconds_failing >= config.outage_seconds:
            detail = f"{name} has no balance or quota left: {last.detail}"
            return e.EpisodeEnded.because("provider_unavailable", detail)
        case "transient" if times > retries:
            dear = sum((f.usage + f.unreported).output > _WASTED_TOKENS for f in episode.failures)
            if episode.seconds_failing >= config.outage_seconds or dear > retries:
                return e.EpisodeEnded.because("provider_unavailable", detail)
    return None


def notice(episode: ModelCalls, config: Config) -> str | None:
    """Return what to tell the user of the latest failure. An outage is not told call by call."""
    last = episode.failures[-1]
    is_news = last.feature or count(episode, last.cause) % _FAILURES_PER_NOTICE == 1
    if not is_news or ending(episode, config):
        return None
    sequel = _SEQUELS[last.cause].format(feature=last.feature)
    return f"{episode.stream}: a call to {last.model} failed ({last.detail}). {sequel}"


def wait_before_retry(episode: ModelCalls, retry_seconds: float) -> float:
    if not episode.failures or (last := episode.failures[-1]).cause not in ("transient", "quota"):
        return 0
    doublings = min(len(episode.failures) - 1, _MOST_DOUBLINGS)
    backoff: float = min(retry_seconds * 2**doublings, _LONGEST_BACKOFF)
    # The jitter keeps games that were refused together from coming back together.
    return max(
        min(last.retry_after or 0, _LONGEST_RETRY_AFTER), backoff * random.uniform(0.75, 1.25)
    )
