"""An episode's way to its Verifier and Planner. It sends each only what it has not yet had."""

from collections.abc import Awaitable, Callable

from actors.messages import Lacks
from actors.planner.host import PlannerHost, SearchOrder
from actors.sandboxes import Sync
from actors.verifier.host import Printout, VerifierHost
from events.actions import Action
from events.backtests import Backtest, Check
from events.episode import Episode
from events.searches import Search


class _Line:
    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._revision = self._steps = 0

    async def ask[Result](
        self, call: Callable[[Sync], Awaitable[Result | Lacks]], draft: str | None = None
    ) -> Result:
        """`draft` is the source of the next revision, which is recorded with its backtest."""
        episode = self._episode
        revision = episode.revision + (draft is not None)
        source = episode.source if draft is None else draft
        while True:
            news = source if revision != self._revision else draft
            steps = tuple(episode.timeline[self._steps :])
            result = await call(Sync(episode.stream, revision, news, self._steps, steps))
            if not isinstance(result, Lacks):
                self._revision, self._steps = revision, len(episode.timeline)
                return result
            self._revision = self._steps = 0

    def reload(self) -> None:
        self._revision = 0


class Instruments:
    def __init__(self, episode: Episode, verifier: VerifierHost, planner: PlannerHost) -> None:
        self._episode, self._verifier, self._planner = episode, verifier, planner
        self._to_verifier, self._to_planner = _Line(episode), _Line(episode)

    async def backtest(self, draft: str | None = None) -> Backtest:
        if not self._episode.loaded:
            # It may only have run out of time on a busy machine.
            self._to_verifier.reload()
            self._to_planner.reload()
        return await self._to_verifier.ask(self._verifier.backtest, draft)

    async def check(self, rest: tuple[Action, ...], goal: str | None) -> Check:
        return await self._to_verifier.ask(lambda sync: self._verifier.check(sync, rest, goal))

    async def run_python(self, code: str) -> Printout:
        return await self._to_verifier.ask(lambda sync: self._verifier.run_python(sync, code))

    async def peek(self, step: int) -> Printout:
        return await self._to_verifier.ask(lambda sync: self._verifier.peek(sync, step))

    async def search(self, order: SearchOrder) -> Search:
        return await self._to_planner.ask(lambda sync: self._planner.search(sync, order))
