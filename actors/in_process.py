"""The five actors in one process and without Ray, for tests and benchmarks of their logic."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from actors.deliberator import Deliberator
from actors.environment import Environment
from actors.planner import Planner
from actors.pools import ActorPools
from actors.recorder import Recorder
from actors.verifier import Verifier
from configs.schema import Config


@contextmanager
def in_process(config: Config, folder: Path, games: int) -> Iterator[ActorPools]:
    yield ActorPools(
        recorder=Recorder(folder, config.limits),
        deliberators=[Deliberator()],
        environments=[Environment()],
        verifiers=[Verifier(config.sandbox)],
        planners=[Planner(config.sandbox)],
    )
