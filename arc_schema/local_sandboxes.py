"""Backtests and searches outside a run, in the same sandboxes and without Ray."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from actors.instruments import Instruments
from actors.planner.host import PlannerHost
from actors.verifier.host import VerifierHost
from configs.schema import SandboxSettings
from events.episode import Episode
from events.types import Step


@asynccontextmanager
async def local_sandboxes(
    source: str, timeline: Sequence[Step], settings: SandboxSettings
) -> AsyncIterator[Instruments]:
    episode = Episode(
        "local_sandboxes", timeline=list(timeline), source=source, revision=1, loaded=True
    )
    verifier, planner = VerifierHost(settings), PlannerHost(settings)
    try:
        yield Instruments(episode, verifier, planner)
    finally:
        await verifier.close()
        await planner.close()
