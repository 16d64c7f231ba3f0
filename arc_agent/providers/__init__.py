"""Model APIs. One `ask` is one request; retrying is the episode loop's job, as it logs each try."""

import asyncio

from pydantic import SecretStr

from arc_agent.providers import clients, estimates, keys
from arc_agent.providers.failures import Failure, classify, out_of_tokens, without_key
from arc_agent.providers.keys import Key, KeyCommand
from arc_agent.providers.pricing import cost
from arc_agent.providers.reply import Draft
from arc_common.errors import BadInput
from configs.schema import Profile
from events.folds.dialogue import Conversation
from events.types import ModelCallFailed, ModelReplied
from events.values import Usage

CHECK_SECONDS = 30


async def ask(
    name: str, profile: Profile, key: Key, conversation: Conversation, cache_key: str
) -> ModelReplied | ModelCallFailed:
    """The model's next reply, or why there is none. Either way with what was billed."""
    draft, secret = Draft(profile, conversation), None
    try:
        secret = await keys.current(profile, key)
        api = await clients.shared(profile, secret)
        await api.stream(api.request(profile, conversation, cache_key), draft)
        # vLLM and llama.cpp call a reply complete though they have cut it, in mid-call too.
        if draft.usage.output >= profile.max_output_tokens and profile.compaction == "notes":
            raise out_of_tokens()
    except Exception as error:  # A server can send anything, and the SDKs pass it on unchecked.
        failure = classify(error)
        if failure.status == 401 and isinstance(key, KeyCommand):
            keys.forget(key)
            failure.cause = "transient"
        unreported, dollars = await asyncio.to_thread(_charge, draft, draft.seconds_writing())
        return ModelCallFailed(
            model=name,
            cause=failure.cause,
            detail=without_key(failure.detail, secret),
            retry_after=failure.retry_after,
            usage=draft.usage,
            unreported=unreported,
            cost=dollars,
        )
    return draft.finished(name, *await asyncio.to_thread(_charge, draft, 0))


def _charge(draft: Draft, seconds: float) -> tuple[Usage, float | None]:
    """Return an estimate of the tokens that the server left out, and the cost with them."""
    profile, missing = draft.profile, Usage()
    if draft.began is not None and not draft.usage_is_final:
        missing = estimates.unreported(
            profile, draft.conversation, draft.usage, draft.characters, seconds
        )
    # A gateway reports a cost of zero for a model that it has no price for.
    listed = draft.billed or cost(profile, draft.usage + missing, draft.terms)
    return missing, draft.billed if listed is None else listed


async def check(profile: Profile, key: Key) -> Profile:
    """Return the profile as far as the model supports it. Checking spends no tokens.

    Raises BadInput for a bad key, an unknown model or no server.
    """
    secret = None
    try:
        secret = await keys.current(profile, key)
        return await _ask_the_server(profile, secret) if profile.preflight else profile
    except Failure as failure:
        raise BadInput(without_key(f"{profile.id}: {failure.detail}", secret)) from None


async def _ask_the_server(profile: Profile, key: SecretStr | None) -> Profile:
    api = await asyncio.to_thread(clients.connect, profile, key)
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return await api.check(profile)
    except Failure:
        raise
    except Exception as error:
        failure = classify(error)
        if failure.status and failure.cause == "transient":
            # A busy server says nothing against the input, and the loop will wait for it.
            return profile
        raise Failure("fatal", f"{_finding(profile, failure)} ({failure.detail})") from None
    finally:
        await api.close()


def _finding(profile: Profile, failure: Failure) -> str:
    status = failure.status
    if status is None:
        return f"no model API answers at {profile.url}"
    if failure.cause == "quota":
        return f"the account at {profile.url} has no balance or quota left"
    if "anthropic-workspace-id" in failure.detail:
        return "the key needs its workspace: set ANTHROPIC_WORKSPACE_ID, or workspace_id"
    if status in (401, 403) and profile.key_variable:
        return f"{profile.url} refuses the key in {profile.key_variable}"
    if status in (401, 403):
        return f"{profile.url} wants a key: name its variable in a profile's api_key_env"
    if status == 404:
        return f"no such model at {profile.url}"
    return f"{profile.url} refuses the request"
