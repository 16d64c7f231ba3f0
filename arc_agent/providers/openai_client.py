"""What OpenAI's two APIs have in common."""

from base64 import b64encode

import openai

from arc_agent.providers.reply import Json
from configs.schema import Profile
from events.values import Usage


def make_client(profile: Profile, key: str) -> openai.AsyncOpenAI:
    return openai.AsyncOpenAI(
        api_key=key,
        # Else a key in OPENAI_CUSTOM_HEADERS would win, and go to whichever server this is.
        default_headers={"Authorization": f"Bearer {key}"},
        base_url=profile.url,
        max_retries=0,
        timeout=openai.Timeout(profile.timeout_seconds, connect=10),
    )


async def try_key(client: openai.AsyncOpenAI, path: str, model: str, *fatal: int) -> None:
    """A request with no input is refused in any case, and its status shows whether for more."""
    try:
        await client.post(path, body={"model": model}, cast_to=object)
    except openai.APIStatusError as error:
        if error.status_code in fatal:
            raise


async def listed_models(client: openai.AsyncOpenAI) -> list[Json]:
    return [model.to_dict(warnings=False) for model in (await client.models.list()).data]


def function(tool: Json) -> Json:
    return {
        "name": tool["name"],
        "description": tool["description"],
        "parameters": tool["input_schema"],
    }


def image_url(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"


def split_usage(prompt: int | None, details: Json | None, output: int | None) -> Usage:
    """OpenAI counts cached tokens as part of the prompt; `Usage.input` does not."""
    read = (details or {}).get("cached_tokens") or 0
    written = (details or {}).get("cache_write_tokens") or 0
    fresh = max((prompt or 0) - read - written, 0)
    return Usage(input=fresh, cache_read=read, cache_write=written, output=output or 0)
