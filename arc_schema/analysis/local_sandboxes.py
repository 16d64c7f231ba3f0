"""Backtests and searches outside a run, in the same sandboxes and without Ray."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from actors.clients import SandboxClient
from actors.messages import Close
from actors.planner import Planner
from actors.verifier import Verifier
from arc_common.files import read_text
from configs.schema import SandboxSettings
from events.episode import Episode
from events.types import Step
from events.values import GameInfo
from events.worlds import ARC, World
from worldmodel.faults import HELPERS_FILE


class ModelCode(NamedTuple):
    source: str
    helpers: str = ""
    world: World = ARC

    @classmethod
    def read(cls, file: str | Path, episode: Episode) -> "ModelCode":
        """The helpers are those beside the file, or else those that the episode's player kept."""
        source, beside = read_text(Path(file)), Path(file).parent / HELPERS_FILE
        return cls(
            source, read_text(beside) if beside.is_file() else episode.helpers, episode.game.world
        )


@asynccontextmanager
async def local_sandboxes(
    code: ModelCode, timeline: Sequence[Step], settings: SandboxSettings
) -> AsyncIterator[SandboxClient]:
    episode = Episode("local", timeline=list(timeline), revision=1, loaded=True)
    episode.source, episode.helpers, episode.world = code
    episode.game = GameInfo(game_id="", world=code.world)
    verifier, planner = Verifier(settings), Planner(settings)
    try:
        yield SandboxClient(episode, verifier, planner)
    finally:
        await verifier.send(Close())
        await planner.send(Close())
