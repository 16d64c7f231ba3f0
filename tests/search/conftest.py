import asyncio
from itertools import count

import pytest

from actors.messages import Close, RunSearch
from actors.planner import Planner
from configs.schema import SandboxSettings
from events.worlds import ARC
from tests.worldmodel.conftest import sandboxed
from worldmodel.host.history import HistoryUpdate
from worldmodel.host.requests import SearchRequest

__all__ = ["sandboxed"]


@pytest.fixture(scope="session")
def search():
    """Search in a real sandbox, in any world. With no source, it is on the learned rules."""
    planner, streams = Planner(SandboxSettings(warm=2)), count()

    def ask(steps, source="", world=ARC, **request):
        update = HistoryUpdate(
            f"search-{next(streams)}", 1, source, 0, steps, world=world, learned_rules=True
        )
        return runner.run(planner.send(RunSearch(update, SearchRequest(**request))))

    with asyncio.Runner() as runner:
        yield ask
        runner.run(planner.send(Close()))
