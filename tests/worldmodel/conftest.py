import asyncio
from itertools import count

import pytest

from actors.clients import SandboxClient
from actors.messages import Close
from actors.planner import Planner
from actors.verifier import Verifier
from arc_agent.gate import Terms
from configs.schema import SandboxSettings
from events.episode import Episode
from tests.support.fixtures import cli
from worldmodel.host.requests import SearchRequest

__all__ = ["cli"]


class Sandboxed:
    """A model and a history in real sandboxes, asked synchronously."""

    def __init__(self, runner, hosts, stream, source, timeline):
        self.episode = Episode(stream, timeline=list(timeline), source=source, revision=1)
        self.episode.loaded = True
        self._run, self._sandboxes = runner.run, SandboxClient(self.episode, *hosts)

    def backtest(self):
        return self._run(self._sandboxes.backtest())

    def check(self, step, rest=(), goal=None):
        self.episode.timeline.append(step)
        return self._run(self._sandboxes.judge(Terms(rest=tuple(rest), goal=goal))).check

    def search(self, **request):
        return self._run(self._sandboxes.search(SearchRequest(**request)))

    def peek(self, step):
        return self._run(self._sandboxes.peek(step))

    def python(self, code):
        return self._run(self._sandboxes.run_python(code))


@pytest.fixture(scope="session")
def sandboxed():
    pools, streams = {}, count()
    with asyncio.Runner() as runner:

        def make(source, timeline, **settings):
            name = repr(settings)
            if name not in pools:
                chosen = SandboxSettings(**{"warm": 4} | settings)
                pools[name] = Verifier(chosen), Planner(chosen)
            return Sandboxed(runner, pools[name], f"sandboxed-{next(streams)}", source, timeline)

        yield make
        for hosts in pools.values():
            for host in hosts:
                runner.run(host.send(Close()))
