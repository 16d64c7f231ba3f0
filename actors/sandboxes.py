"""A bounded pool of sandboxes, each a disposable cache of one episode's model and history."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from actors.messages import Lacks
from arc_common.errors import Fault
from configs.schema import SandboxSettings
from events.frames import SIDE, decode_frames, encode_frames
from events.types import FrameObserved, Step
from events.values import CodeError
from worldmodel import contract
from worldmodel.faults import WORLD_MODEL_FILE
from worldmodel.sandbox import wire
from worldmodel.sandbox.client import ForkServer, Sandbox, SandboxLost
from worldmodel.sandbox.confinement import obstacle
from worldmodel.sandbox.wire import Message

_GRACE_SECONDS, _CRASHES_FORGIVEN = 5, 2


@dataclass(frozen=True)
class Sync:
    """What a sandbox is thought to lack: the steps from `first` on, and any newer source."""

    stream: str
    revision: int
    source: str | None
    first: int
    steps: tuple[Step, ...]

    @property
    def complete(self) -> bool:
        return self.first == 0 and (self.source is not None or self.revision == 0)


@dataclass
class _Slot:
    sandbox: Sandbox | None = None
    revision: int = 0
    steps: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class SandboxPool:
    def __init__(self, settings: SandboxSettings, size: int) -> None:
        self._settings, self._size = settings, size
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._fork_server: ForkServer | None = None

    async def ask(self, sync: Sync, request: Message, seconds: float = 0) -> Message | Lacks:
        """`seconds` is what the request itself may take. A reply with `failure` has no result."""
        slot = self._slots.setdefault(sync.stream, _Slot())
        self._slots.move_to_end(sync.stream)
        async with slot.lock:
            await self._make_room()
            if sync.first > slot.steps or (sync.source is None and sync.revision != slot.revision):
                return Lacks()
            crashes = 0
            while True:
                try:
                    return await self._ask(slot, sync, request, seconds)
                except SandboxLost as loss:
                    await _empty(slot)
                    # Only a crash that repeats is the code's own doing.
                    if loss.hung or (crashes := crashes + 1) > _CRASHES_FORGIVEN:
                        return {"failure": _failure(loss)}
                    if not sync.complete:
                        return Lacks()
                except asyncio.CancelledError:
                    await _empty(slot)
                    raise

    async def _ask(self, slot: _Slot, sync: Sync, request: Message, seconds: float) -> Message:
        warm = slot.sandbox is not None
        slot.sandbox = slot.sandbox or await self._start()
        new = sync.steps[slot.steps - sync.first :]
        rows, blob = await asyncio.to_thread(_pack, new) if len(new) > 1 else _pack(new)
        message = request | {"steps": rows, "step_seconds": self._settings.seconds}
        if sync.source is not None:
            message["source"] = sync.source
        slot.revision, slot.steps = sync.revision, slot.steps + len(new)
        # A request may catch up with the history, and then follow it once more.
        steps = len(new) if request["operation"] == "check" and sync.source is None else slot.steps
        allowed = seconds + 2 * (self._settings.seconds + contract.SECONDS_PER_STEP * steps)
        reply = await slot.sandbox.ask(wire.pack(message, blob), allowed + _GRACE_SECONDS)
        return reply | {"warm": warm}

    async def _start(self) -> Sandbox:
        settings = self._settings
        if not settings.unconfined and (reason := obstacle()):
            raise Fault(f"this machine cannot confine code, as {reason}; see --unconfined")
        if not self._fork_server or not self._fork_server.alive:
            self._fork_server = ForkServer()
        return await Sandbox.start(
            self._fork_server, not settings.unconfined, settings.memory_mb << 20
        )

    async def _make_room(self) -> None:
        while len(self._slots) > self._size:
            idle = (name for name, slot in self._slots.items() if not slot.lock.locked())
            if (oldest := next(idle, None)) is None:
                return
            await self.release(oldest)

    async def release(self, stream: str) -> None:
        if slot := self._slots.pop(stream, None):
            await _empty(slot)

    async def close(self) -> None:
        for stream in list(self._slots):
            await self.release(stream)
        if self._fork_server:
            await asyncio.to_thread(self._fork_server.close)


async def _empty(slot: _Slot) -> None:
    sandbox, slot.sandbox, slot.revision, slot.steps = slot.sandbox, None, 0, 0
    if sandbox:
        await sandbox.close()


def _failure(loss: SandboxLost) -> Message:
    file, line = loss.place or (WORLD_MODEL_FILE, None)
    return {
        "message": f"{loss}" + ("" if file == WORLD_MODEL_FILE else f" (in {file})"),
        "line": line,
    }


def _pack(steps: tuple[Step, ...]) -> tuple[list[Any], bytes]:
    return wire.pack_steps(map(_for_sandbox, steps))


def _for_sandbox(step: Step) -> contract.DecodedStep:
    frames = decode_frames(step.frames) if isinstance(step, FrameObserved) else None
    return contract.DecodedStep(
        action=contract.Action(*step.action),
        grid=None if frames is None else frames[-1].copy(),
        level=step.level,
        dead=step.state == "GAME_OVER",
        won=step.state == "WIN",
        legal=step.legal,
        packed_animation=b"" if frames is None else wire.pack_animation(frames),
    )


def read_reply[Result: BaseModel](kind: type[Result], reply: Message) -> Result | CodeError:
    """The agent's code can write anything into a reply, so all of it is validated."""
    try:
        if "failure" in reply:
            return CodeError.model_validate(reply["failure"])
        result = kind.model_validate(_with_grids(reply))
        result.model_dump_json()
    except (ValidationError, ValueError, TypeError, RecursionError):
        return CodeError(message="the sandbox's reply was unusable")
    return result


def _with_grids(value: Any, name: str = "") -> Any:
    if name == "predicted":
        return encode_frames(np.frombuffer(bytes.fromhex(value), np.int8).reshape(SIDE, SIDE))
    if isinstance(value, dict) and name in ("", "mismatch", "mismatches"):
        return {field: _with_grids(item, field) for field, item in value.items()}
    return [_with_grids(item, name) for item in value] if name == "mismatches" else value
