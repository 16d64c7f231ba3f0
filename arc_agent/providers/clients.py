"""The SDKs' clients: made off the event loop, as importing an SDK takes seconds, and reused."""

import asyncio
import pkgutil
import threading
from contextlib import suppress
from typing import Protocol

from pydantic import SecretStr

from arc_agent.providers.reply import Draft, Json
from configs.schema import Profile
from events.folds.dialogue import Conversation

APIS = {
    "anthropic": "anthropic_messages:AnthropicMessages",
    "openai": "openai_responses:OpenAIResponses",
    "compatible": "chat_completions:ChatCompletions",
}
_CLIENT_FIELDS = (
    *("provider", "url", "timeout_seconds", "compaction"),
    *("workspace_id", "cloud", "region", "project"),
)


class Api(Protocol):
    def request(self, profile: Profile, conversation: Conversation, cache_key: str) -> Json:
        """A pure function, so a conversation rebuilt from the log makes the same request."""

    async def stream(self, request: Json, draft: Draft) -> None:
        """Fills `draft`, and raises unless the reply is complete."""

    async def check(self, profile: Profile) -> Profile:
        """Returns the profile, less what the server says that the model lacks."""

    async def close(self) -> None: ...


_importing = threading.Lock()
_clients: dict[tuple[object, ...], asyncio.Task[Api]] = {}
_keepers: set[asyncio.Task[None]] = set()


def connect(profile: Profile, key: SecretStr | None) -> Api:
    with _importing:
        make = pkgutil.resolve_name(f"{__package__}.{APIS[profile.provider]}")
        api: Api = make(profile, key.get_secret_value() if key else "none")
    return api


async def shared(profile: Profile, key: SecretStr | None) -> Api:
    loop = asyncio.get_running_loop()
    identity = (loop, key, *(getattr(profile, name) for name in _CLIENT_FIELDS))
    if identity not in _clients:
        _clients[identity] = asyncio.create_task(asyncio.to_thread(connect, profile, key))
        keeper = asyncio.create_task(_keep_while_the_loop_runs(identity))
        _keepers.add(keeper)
        keeper.add_done_callback(_keepers.discard)
    return await asyncio.shield(_clients[identity])


async def _keep_while_the_loop_runs(identity: tuple[object, ...]) -> None:
    """Connections can only be closed by their own event loop, which cancels this as it ends."""
    try:
        with suppress(Exception):  # Whoever asked for the client reports why there is none.
            api = await _clients[identity]
            try:
                await asyncio.Event().wait()
            finally:
                await api.close()
    finally:
        del _clients[identity]
