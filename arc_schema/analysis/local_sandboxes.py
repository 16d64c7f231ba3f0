"""Backtests and searches outside a run, in the same sandboxes and without Ray."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from actors.clients import SandboxClient
from actors.messages import Close
from actors.planner import Planner
from actors.verifier import Verifier
from configs.schema import SandboxSettings
from events.episode import Episode
from events.types import Step


@asynccontextmanager
async def local_sandboxes(
    source: str, timeline: Sequence[Step], settings: SandboxSettings
) -> AsyncIterator[SandboxClient]:
    episode = Episode("local", timeline=list(timeline), source=source, revision=1, loaded=True)
    verifier, planner = Verifier(settings), Planner(settings)
    try:
        yield SandboxClient(episode, verifier, planner)
    finally:
        await verifier.send(Close())
        await planner.send(Close())
