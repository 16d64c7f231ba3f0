"""The Verifier actor. It reads boards, judges steps, and runs the players' own code on history."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from math import inf
from typing import Any

import numpy as np

from actors import messages as m
from actors.actor import Actor, Message
from arc_agent.gate import Terms
from arc_agent.verdicts import verdict
from arc_agent.watcher import Watcher
from configs.schema import SandboxSettings
from events.backtests import Backtest, Check
from events.searches import Search
from events.types import Step, StepJudged
from events.values import CodeError
from worldmodel.host.history import HistoryUpdate
from worldmodel.host.pool import SandboxPool
from worldmodel.host.requests import PreviewRequest
from worldmodel.host.results import Printout, read_result, read_search
from worldmodel.sandbox import wire


class _SourceMissing(Exception):
    """The sandboxes do not have the revision that a message names."""


@dataclass
class _Watched:
    """One episode. Its watcher works in threads, one at a time."""

    timeline: list[Step] = field(default_factory=list)
    watcher: Watcher | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Verifier(Actor):
    def __init__(self, settings: SandboxSettings) -> None:
        self._settings = settings
        self._pool = SandboxPool(settings, settings.warm)
        self._episodes: dict[str, _Watched] = {}

    async def handle(self, message: Message[Any]) -> object:
        match message:
            case m.AboutHistory(update):
                timeline = self._episodes.setdefault(update.stream, _Watched()).timeline
                if update.first > len(timeline):
                    return m.CacheMiss()
                timeline += update.steps[len(timeline) - update.first :]
                try:
                    return await self._answer(message, replace(update, first=0, steps=timeline))
                except _SourceMissing:
                    return m.CacheMiss()
            case m.Release(stream):
                self._episodes.pop(stream, None)
                await self._pool.release(stream)
            case m.Close():
                await self._pool.close()
            case _:
                raise self.not_understood(message)
        return None

    async def _answer(self, message: Message[Any], history: HistoryUpdate) -> object:
        match message:
            case m.JudgeStep(_, terms):
                return await self._judge(history, terms)
            case m.ReadSteps(_, numbers):
                return await self._watch(history, lambda watcher: watcher.steps(numbers))
            case m.ReadBoard(_, step, since, whole):
                return await self._watch(history, lambda watcher: watcher.board(step, since, whole))
            case m.FindClicks(_, cells):
                return await self._watch(history, lambda watcher: watcher.clicks(cells))
            case m.ReadRules(_, with_draft):
                # Under any gate, a player may ask for the rules.
                learning = replace(history, learned_rules=True)
                return await self._watch(learning, lambda watcher: watcher.rules(with_draft))
            case m.ForecastPlan(_, plan):
                return await self._watch(history, lambda watcher: watcher.forecast(plan))
            case m.RunBacktest():
                return await self._backtest(history)
            case m.PreviewPlan(_, request):
                return await self._preview(history, request)
            case m.RunScript(_, code, world_model, first_plan, left):
                script = {"code": code, "world_model": world_model, "first_plan": first_plan}
                return await self._printout(history, {"operation": "python", **script}, left)
            case m.ShowState(_, step):
                return await self._printout(history, {"operation": "peek", "step": step})
        raise self.not_understood(message)

    async def _watch[Answer](
        self, history: HistoryUpdate, question: Callable[[Watcher], Answer]
    ) -> Answer:
        watched = self._episodes.get(history.stream) or _Watched([*history.steps])

        def ask() -> Answer:
            with watched.lock:
                watcher, tiles, learns = watched.watcher, history.tiles, history.learned_rules
                if not watcher or watcher.tiles != tiles or (learns and not watcher.learns):
                    watcher = Watcher(watched.timeline, tiles, history.world, learns)
                watched.watcher = watcher
                return question(watcher)

        return await asyncio.to_thread(ask)

    async def _ask(
        self, history: HistoryUpdate, request: wire.Message, seconds: float = 0
    ) -> wire.Message:
        response = await self._pool.ask(history, request | {"helpers": history.helpers}, seconds)
        if response is None:
            raise _SourceMissing
        return response

    async def _judge(self, history: HistoryUpdate, terms: Terms) -> StepJudged:
        check = await self._check(history, terms) if terms.by_model else None
        judged = await self._watch(history, lambda watcher: verdict(watcher, terms, check))
        guessed = judged.rules and not terms.by_model and not (judged.stop or judged.as_predicted)
        if not (guessed and terms.rest and terms.stop_on_miss):
            return judged
        # The plan rested on a guess. Its goal is the player's code, so a sandbox must test it.
        holds = (await self._check(history, terms)).plan_holds
        return judged if holds else judged.model_copy(update={"stop": "plan_fails"})

    async def _check(self, history: HistoryUpdate, terms: Terms) -> Check:
        """A check that gives no result has predicted nothing, so it is no miss."""
        request = {"operation": "check", "rest": [*map(str, terms.rest)], "goal": terms.goal}
        result = read_result(Check, await self._ask(history, request))
        return Check(loaded=False, error=result) if isinstance(result, CodeError) else result

    async def _backtest(self, history: HistoryUpdate) -> Backtest:
        result = read_result(Backtest, await self._ask(history, {"operation": "backtest"}))
        return Backtest(loaded=False, errors=(result,)) if isinstance(result, CodeError) else result

    async def _preview(self, history: HistoryUpdate, request: PreviewRequest) -> Search:
        bars = await self._watch(history, Watcher.bars)
        more = {"operation": "preview", "bar_pixels": np.flatnonzero(bars.mask).tolist()}
        response = await self._ask(history, asdict(request) | more, request.seconds)
        return read_search(response | {"actions_left": bars.actions_left})

    async def _printout(
        self, history: HistoryUpdate, request: wire.Message, left: float = inf
    ) -> Printout:
        seconds = min(self._settings.python_seconds, left)
        response = await self._ask(history, request | {"seconds": seconds}, seconds)
        # What a script printed before it failed is worth having.
        response["error"] = response.pop("failure", None)
        result = read_result(Printout, response)
        return Printout(error=result) if isinstance(result, CodeError) else result
