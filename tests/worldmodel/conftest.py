import asyncio
from itertools import count

import pytest

from actors.instruments import Instruments
from actors.planner.host import PlannerHost, SearchOrder
from actors.verifier.host import VerifierHost
from configs.schema import SandboxSettings
from events.episode import Episode


class Sandboxed:
    """A model and a history in real sandboxes, asked synchronously."""

    def __init__(self, runner, hosts, stream, source, timeline):
        self.episode = Episode(stream, timeline=list(timeline), source=source, revision=1)
        self.episode.loaded = True
        self._run, self._instruments = runner.run, Instruments(self.episode, *hosts)

    def backtest(self):
        return self._run(self._instruments.backtest())

    def check(self, step, rest=(), goal=None):
        self.episode.timeline.append(step)
        return self._run(self._instruments.check(tuple(rest), goal))

    def search(self, **order):
        return self._run(self._instruments.search(SearchOrder(**order)))

    def python(self, code):
        return self._run(self._instruments.run_python(code))


@pytest.fixture(scope="session")
def sandboxed():
    pools, streams = {}, count()
    with asyncio.Runner() as runner:

        def make(source, timeline, **settings):
            name = repr(settings)
            if name not in pools:
                chosen = SandboxSettings(**{"warm": 4} | settings)
                pools[name] = VerifierHost(chosen), PlannerHost(chosen)
            return Sandboxed(runner, pools[name], f"sandboxed-{next(streams)}", source, timeline)

        yield make
        for hosts in pools.values():
            for host in hosts:
                runner.run(host.close())
