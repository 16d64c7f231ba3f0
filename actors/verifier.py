"""The Verifier actor. It holds world models to their histories, and runs the players' scripts."""

from typing import Any

from actors import messages as m
from actors.actor import Actor, Message
from configs.schema import SandboxSettings
from events.backtests import Backtest, Check, Mismatch
from events.values import CodeError
from worldmodel.backtest import RAISED
from worldmodel.host.history import HistoryUpdate
from worldmodel.host.pool import SandboxPool
from worldmodel.host.results import Printout, read_result


class Verifier(Actor):
    def __init__(self, settings: SandboxSettings) -> None:
        self._settings = settings
        self._pool = SandboxPool(settings, settings.warm)

    async def handle(self, message: Message[Any]) -> object:
        match message:
            case m.CheckStep():
                return await self._check(message)
            case m.RunBacktest(update):
                return await self._backtest(update)
            case m.RunScript(update, code, world_model, first_plan):
                script = {"code": code, "world_model": world_model, "first_plan": first_plan}
                return await self._printout(update, {"operation": "python", **script})
            case m.ShowState(update, step):
                return await self._printout(update, {"operation": "peek", "step": step})
            case m.Release(stream):
                await self._pool.release(stream)
            case m.Close():
                await self._pool.close()
            case _:
                raise self.not_understood(message)
        return None

    async def _backtest(self, update: HistoryUpdate) -> Backtest | m.CacheMiss:
        if (response := await self._pool.ask(update, {"operation": "backtest"})) is None:
            return m.CacheMiss()
        result = read_result(Backtest, response)
        return Backtest(loaded=False, errors=(result,)) if isinstance(result, CodeError) else result

    async def _check(self, message: m.CheckStep) -> Check | m.CacheMiss:
        update, rest = message.update, [str(action) for action in message.rest]
        request = {"operation": "check", "rest": rest, "goal": message.goal}
        if (response := await self._pool.ask(update, request)) is None:
            return m.CacheMiss()
        if isinstance(result := read_result(Check, response), Check):
            return result
        mismatch = Mismatch(step=update.first + len(update.steps) - 1, causes=(RAISED,))
        return Check(checked=True, loaded=False, mismatch=mismatch, error=result)

    async def _printout(
        self, update: HistoryUpdate, request: dict[str, object]
    ) -> Printout | m.CacheMiss:
        seconds = self._settings.python_seconds
        if (
            response := await self._pool.ask(update, request | {"seconds": seconds}, seconds)
        ) is None:
            return m.CacheMiss()
        # What a script printed before it failed is worth having.
        response["error"] = response.pop("failure", None)
        result = read_result(Printout, response)
        return Printout(error=result) if isinstance(result, CodeError) else result
