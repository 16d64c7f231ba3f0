"""The same hosts without Ray, for tests and benchmarks of the logic."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from actors.deliberator.host import DeliberatorHost
from actors.environment.host import EnvironmentHost
from actors.hosting.crew import Crew
from actors.planner.host import PlannerHost
from actors.recorder.host import RecorderHost
from actors.verifier.host import VerifierHost
from configs.schema import Config


@contextmanager
def in_process(config: Config, run: Path, games: int) -> Iterator[Crew]:
    yield Crew(
        RecorderHost(run),
        [EnvironmentHost()],
        [DeliberatorHost()],
        [VerifierHost(config.sandbox)],
        [PlannerHost(config.sandbox)],
    )
