"""Model APIs. One `ask` is one request; retrying is the episode loop's job, as it logs each try."""

import asyncio

from pydantic import SecretStr

from arc_agent.providers import clients
from arc_agent.providers.failures import Failure, classify, without_key
from arc_agent.providers.pricing import cost
from arc_agent.providers.reply import Draft
from arc_common.errors import BadInput
from configs.schema import Profile
from events.folds.dialogue import Conversation
from events.types import ModelCallFailed, ModelReplied

CHECK_SECONDS = 30


async def ask(
    name: str, profile: Profile, key: SecretStr | None, conversation: Conversation, cache_key: str
) -> ModelReplied | ModelCallFailed:
    """The model's next reply, or why there is none. Either way with what was billed."""
    draft = Draft(conversation)
    try:
        _require_key(profile, key)
        api = await clients.shared(profile, key)
        await api.stream(api.request(profile, conversation, cache_key), draft)
    except Exception as error:  # A server can send anything, and the SDKs pass it on unchecked.
        failure = classify(error)
        return ModelCallFailed(
            model=name,
            cause=failure.cause,
            detail=without_key(failure.detail, key),
            retry_after=failure.retry_after,
            usage=draft.usage,
            cost=await asyncio.to_thread(cost, profile, draft.usage),
        )
    return draft.finished(name, await asyncio.to_thread(cost, profile, draft.usage))


async def check(profile: Profile, key: SecretStr | None) -> None:
    """Raises BadInput for a bad key, an unknown model or no server. It spends no tokens."""
    try:
        _require_key(profile, key)
        if profile.preflight:
            await _ask_the_server(profile, key)
    except Failure as failure:
        raise BadInput(without_key(f"{profile.id}: {failure.detail}", key)) from None


def _require_key(profile: Profile, key: SecretStr | None) -> None:
    text = key.get_secret_value() if key else ""
    if profile.key_variable and not text:
        raise Failure("fatal", f"no key: set {profile.key_variable} in the environment or .env")
    if not (text.isascii() and text.isprintable()):
        raise Failure("fatal", f"{profile.key_variable} holds a character that no key has")


async def _ask_the_server(profile: Profile, key: SecretStr | None) -> None:
    api = await asyncio.to_thread(clients.connect, profile, key)
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            await api.check(profile)
    except Failure:
        raise
    except Exception as error:
        failure = classify(error)
        if failure.status and failure.cause == "transient":
            return  # A busy server says nothing against the input, and the loop will wait for it.
        raise Failure("fatal", f"{_finding(profile, failure.status)} ({failure.detail})") from None
    finally:
        await api.close()


def _finding(profile: Profile, status: int | None) -> str:
    if status is None:
        return f"no model API answers at {profile.url}"
    if status in (401, 403) and profile.key_variable:
        return f"{profile.url} refuses the key in {profile.key_variable}"
    if status in (401, 403):
        return f"{profile.url} wants a key: name its variable in a profile's api_key_env"
    if status == 404:
        return f"no such model at {profile.url}"
    return f"{profile.url} refuses the request"
