"""The Deliberator actor: calls model APIs, and hosts `builtin` and plug-ins."""

import asyncio
import inspect
from collections import defaultdict
from dataclasses import dataclass, replace

from pydantic import SecretStr

from actors.messages import Lacks
from arc_agent import providers
from arc_agent.players.deliberators import Deliberator, GiveUp
from arc_common.errors import Fault
from arc_common.plugins import load_plugin
from configs.schema import Profile
from events.episode import Conversation, Episode
from events.types import EpisodeStarted, ModelCallFailed, ModelReplied, Record
from events.values import Call


@dataclass
class _Mind:
    model: str
    deliberator: Deliberator
    episode: Episode


class DeliberatorHost:
    def __init__(self) -> None:
        self._minds: dict[str, _Mind] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def ask(
        self,
        name: str,
        profile: Profile,
        key: SecretStr | None,
        conversation: Conversation,
        cache_key: str,
    ) -> ModelReplied | ModelCallFailed:
        return await providers.ask(name, profile, key, conversation, cache_key)

    async def decide(
        self, stream: str, model: str, seed: int, news: list[Record]
    ) -> Call | GiveUp | Lacks:
        """`news` are the records that this actor is thought to lack."""
        async with self._locks[stream]:
            mind = self._minds.get(stream)
            try:
                if news[0].version == 1:
                    made = await asyncio.to_thread(_make, model, seed)
                    mind = self._minds[stream] = _Mind(model, made, Episode(stream))
                elif not mind or mind.model != model or news[0].version > mind.episode.version + 1:
                    return Lacks()
                choice = await asyncio.to_thread(_deliberate, mind, news)
                return _checked(await choice if inspect.isawaitable(choice) else choice)
            except (Exception, SystemExit) as error:
                raise Fault(f"{model} failed: {type(error).__name__}: {error}") from None

    async def release(self, stream: str) -> None:
        self._minds.pop(stream, None)
        self._locks.pop(stream, None)


def _make(model: str, seed: int) -> Deliberator:
    if model == "builtin":
        from arc_agent.players.builtin import Builtin

        return Builtin(seed)
    plugin: Deliberator = load_plugin(model.removeprefix("plugin:"), "deliberate")
    return plugin


def _deliberate(mind: _Mind, news: list[Record]) -> object:
    for record in news:
        if record.version > mind.episode.version:
            mind.episode.apply(_blinded(record))
    return mind.deliberator.deliberate(mind.episode)


def _blinded(record: Record) -> Record:
    if not isinstance(event := record.event, EpisodeStarted):
        return record
    game = event.game.model_copy(update={"baselines": ()})
    return replace(record, event=event.model_copy(update={"game": game}))


def _checked(choice: object) -> Call | GiveUp:
    if isinstance(choice, Call):
        # What is acted on must be what the log will hold.
        return Call.model_validate_json(choice.model_dump_json())
    if isinstance(choice, GiveUp):
        return choice
    raise TypeError(f"deliberate() must return a Call or a GiveUp, not {type(choice).__name__}")
