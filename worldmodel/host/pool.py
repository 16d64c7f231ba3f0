"""A bounded pool of sandboxes. Each is a disposable cache of one episode's history."""

import asyncio
from collections import OrderedDict
from dataclasses import asdict, dataclass, field

from arc_common.errors import Fault
from configs.schema import SandboxSettings
from events.types import Step
from worldmodel import contract
from worldmodel.faults import WORLD_MODEL_FILE
from worldmodel.host.history import HistoryUpdate, pack_steps
from worldmodel.sandbox import wire
from worldmodel.sandbox.client import Sandbox, SandboxLost, sandbox_server
from worldmodel.sandbox.confinement import obstacle
from worldmodel.sandbox.wire import Message

_GRACE_SECONDS, _CRASHES_FORGIVEN = 5, 2
# This many sandboxes may keep an unfinished search or a script's variables. Together these may
# take as much memory as one sandbox may.
_MOST_KEEPING = 32


@dataclass
class _Slot:
    """What rebuilds an episode's sandbox. The running one has the first `loaded_steps`."""

    revision: int = 0
    source: str | None = None
    steps: list[Step] = field(default_factory=list)
    sandbox: Sandbox | None = None
    loaded_steps: int = 0
    kept_bytes: int = 0
    released: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def precedes(self, update: HistoryUpdate) -> bool:
        """Whether the update, together with what is here, makes a whole history."""
        has_source = update.source is not None or update.revision == self.revision
        return has_source and update.first <= len(self.steps)

    def take(self, update: HistoryUpdate) -> None:
        self.steps += update.steps[len(self.steps) - update.first :]
        if update.source is not None:
            self.revision, self.source = update.revision, update.source

    async def close_sandbox(self) -> None:
        sandbox, self.sandbox, self.loaded_steps = self.sandbox, None, 0
        self.kept_bytes = 0
        if sandbox:
            await sandbox.close()

    async def forget(self) -> None:
        assert self.sandbox
        self.kept_bytes = 0
        try:
            await self.sandbox.ask(wire.pack({"operation": "forget"}), _GRACE_SECONDS)
        except SandboxLost:
            await self.close_sandbox()
        except asyncio.CancelledError:
            await self.close_sandbox()
            raise


class SandboxPool:
    """Keeps every live episode's history, and running sandboxes for the `size` most recent."""

    def __init__(self, settings: SandboxSettings, size: int) -> None:
        self._settings, self._size = settings, size
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._fork_server = sandbox_server()

    async def ask(
        self, update: HistoryUpdate, request: Message, seconds: float = 0
    ) -> Message | None:
        """Return the sandbox's response, or None if the pool needs the whole history first.

        `seconds` is the time that the request itself may take. A response that has the key
        `failure` holds no result.
        """
        slot = self._slots.setdefault(update.stream, _Slot())
        self._slots.move_to_end(update.stream)
        async with slot.lock:
            if not slot.precedes(update):
                return None
            slot.take(update)
            crashes = 0
            while True:
                try:
                    return await self._ask(slot, update, request, seconds)
                except SandboxLost as loss:
                    await slot.close_sandbox()
                    # Only a crash that repeats is the fault of the code in the sandbox.
                    if loss.hung or slot.released or (crashes := crashes + 1) > _CRASHES_FORGIVEN:
                        return {"failure": _failure(loss), "output": loss.printed}
                except asyncio.CancelledError:
                    await slot.close_sandbox()
                    raise
                finally:
                    if slot.released:
                        await slot.close_sandbox()

    async def _ask(
        self, slot: _Slot, update: HistoryUpdate, request: Message, seconds: float
    ) -> Message:
        warm = slot.sandbox is not None
        sandbox = slot.sandbox = slot.sandbox or await self._start()
        if slot.released:
            raise SandboxLost("the sandbox was released while it started", hung=False)
        new = slot.steps[slot.loaded_steps :]
        rows, blob = await asyncio.to_thread(pack_steps, new) if len(new) > 1 else pack_steps(new)
        message = request | {"steps": rows, "step_seconds": self._settings.seconds}
        message["learned_rules"] = update.learned_rules
        if not warm:
            message["world"] = asdict(update.world)
        if slot.source is not None and (update.source is not None or not warm):
            message["source"] = slot.source
        slot.loaded_steps = len(slot.steps)
        # A request may catch up with the history, and then follow it once more.
        incremental = request["operation"] == "check" and "source" not in message and slot.source
        steps = len(new) if incremental else slot.loaded_steps
        allowed = seconds + 2 * (self._settings.seconds + contract.SECONDS_PER_STEP * steps)
        response = await sandbox.ask(wire.pack(message, blob), allowed + _GRACE_SECONDS)
        kept = response.pop("kept_bytes", 0)
        grew, slot.kept_bytes = kept != slot.kept_bytes, kept if isinstance(kept, int) else 0
        if grew:
            await self._limit_what_is_kept()
        return response | {"warm": warm}

    async def _limit_what_is_kept(self) -> None:
        """Make the sandboxes that have been idle longest drop their searches and variables."""
        keeping = [slot for slot in self._slots.values() if slot.kept_bytes]
        for number, slot in enumerate(keeping):
            kept = sum(newer.kept_bytes for newer in keeping[number:])
            if len(keeping) - number <= _MOST_KEEPING and kept <= self._settings.memory_mb << 20:
                return
            if slot.sandbox and not slot.lock.locked():
                async with slot.lock:
                    await slot.forget()

    async def _start(self) -> Sandbox:
        settings = self._settings
        if not settings.unconfined and (reason := obstacle()):
            raise Fault(f"this machine cannot confine code, as {reason}; see --unconfined")
        await self._make_room()
        confined, memory_bytes = not settings.unconfined, settings.memory_mb << 20
        return await Sandbox.start(self._fork_server, confined, memory_bytes, settings.modules)

    async def _make_room(self) -> None:
        """Close the sandboxes that have been idle longest. Their histories are kept."""
        running = [slot for slot in self._slots.values() if slot.sandbox]
        for slot in running[: max(len(running) + 1 - self._size, 0)]:
            if not slot.lock.locked():
                await slot.close_sandbox()

    async def release(self, stream: str) -> None:
        if slot := self._slots.pop(stream, None):
            slot.released = True
            await slot.close_sandbox()

    async def close(self) -> None:
        for stream in list(self._slots):
            await self.release(stream)
        await asyncio.to_thread(self._fork_server.close)


def _failure(loss: SandboxLost) -> Message:
    file, line = loss.place or (WORLD_MODEL_FILE, None)
    place = "" if file == WORLD_MODEL_FILE else f" (in {file})"
    return {"message": f"{loss}{place}", "line": line}
