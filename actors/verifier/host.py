"""The Verifier actor."""

from actors.messages import Lacks
from actors.sandboxes import SandboxPool, Sync, read_reply
from configs.schema import SandboxSettings
from events.actions import Action, ActionField
from events.backtests import Backtest, Check, Mismatch
from events.values import CodeError, Value
from worldmodel.backtest import RAISED


class ScriptedPlan(Value):
    actions: tuple[ActionField, ...]
    forecast: str


class Printout(Value):
    output: str = ""
    text: str = ""
    predicted: bytes = b""
    plans: tuple[ScriptedPlan, ...] = ()
    error: CodeError | None = None


class VerifierHost:
    def __init__(self, settings: SandboxSettings) -> None:
        self._settings = settings
        self._pool = SandboxPool(settings, settings.warm)

    async def backtest(self, sync: Sync) -> Backtest | Lacks:
        reply = await self._pool.ask(sync, {"operation": "backtest"})
        if isinstance(reply, Lacks):
            return reply
        result = read_reply(Backtest, reply)
        return Backtest(loaded=False, errors=(result,)) if isinstance(result, CodeError) else result

    async def check(self, sync: Sync, rest: tuple[Action, ...], goal: str | None) -> Check | Lacks:
        """The verdict on the last step. `rest` is what remains of a searched plan."""
        request = {"operation": "check", "rest": [str(action) for action in rest], "goal": goal}
        reply = await self._pool.ask(sync, request)
        if isinstance(reply, Lacks):
            return reply
        result = read_reply(Check, reply)
        if isinstance(result, Check):
            return result
        mismatch = Mismatch(step=sync.first + len(sync.steps) - 1, causes=(RAISED,))
        return Check(checked=True, loaded=False, mismatch=mismatch, error=result)

    async def run_python(self, sync: Sync, code: str) -> Printout | Lacks:
        return await self._printout(sync, {"operation": "python", "code": code})

    async def peek(self, sync: Sync, step: int) -> Printout | Lacks:
        return await self._printout(sync, {"operation": "peek", "step": step})

    async def _printout(self, sync: Sync, request: dict[str, object]) -> Printout | Lacks:
        seconds = self._settings.python_seconds
        reply = await self._pool.ask(sync, request | {"seconds": seconds}, seconds)
        if isinstance(reply, Lacks):
            return reply
        # What a script printed before it failed is worth having.
        reply["error"] = reply.pop("failure", None)
        result = read_reply(Printout, reply)
        return Printout(error=result) if isinstance(result, CodeError) else result

    async def release(self, stream: str) -> None:
        await self._pool.release(stream)

    async def close(self) -> None:
        await self._pool.close()
