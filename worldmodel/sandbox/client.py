"""The host's side: starts sandboxes, talks to them, and trusts nothing that they say."""

import asyncio
import json
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from arc_common.processes.fork_server import ForkServer
from arc_common.processes.worker import Printed, Worker
from worldmodel.faults import AGENT_FILES
from worldmodel.sandbox import extra_modules, wire
from worldmodel.sandbox.limits import KEPT_CHARACTERS, TAKEN
from worldmodel.sandbox.wire import Message


class SandboxLost(Exception):
    """The sandbox died or hung, and must be closed. `place` is its last file and line."""

    def __init__(self, message: str, hung: bool, output: Printed | None = None) -> None:
        super().__init__(message)
        self.hung, self.place = hung, _place(output) if output else None
        self.printed = output.text.rpartition(TAKEN)[2][:KEPT_CHARACTERS] if output else ""


def sandbox_server() -> ForkServer:
    return ForkServer(["-SsP", "-m", "worldmodel.sandbox.fork_server"], sandbox_environment())


def sandbox_environment() -> dict[str, str]:
    """It is fixed, so no sandbox has ever held a key."""
    roots = (Path(__file__).parents[2], Path(np.__file__).parents[1])
    return {
        "PYTHONPATH": os.pathsep.join(map(str, roots)),
        # Sets then iterate alike in every sandbox, so a rebuilt one finds the same plans.
        "PYTHONHASHSEED": "0",
        "OPENBLAS_NUM_THREADS": "1",
        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        "TMPDIR": tempfile.gettempdir(),
    }


class Sandbox:
    """Answers one request at a time."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    @classmethod
    async def start(
        cls, fork_server: ForkServer, confined: bool, memory_bytes: int, modules: Iterable[str] = ()
    ) -> "Sandbox":
        settings: Message = {"confined": confined, "memory_bytes": memory_bytes}
        settings["modules"] = extra_modules.locations(modules)
        try:
            return cls(await Worker.start(fork_server, settings))
        except ChildProcessError:
            raise SandboxLost("no sandbox could be started", hung=False) from None

    async def ask(self, request: bytes, seconds: float) -> Message:
        """`seconds` is the last resort, for code that the sandbox's own alarm cannot stop."""
        worker = self._worker
        try:
            async with asyncio.timeout(seconds):
                worker.writer.write(request)
                size, _ = wire.HEADER.unpack(await worker.reader.readexactly(wire.HEADER.size))
                if size <= wire.MAX_REPLY_BYTES:
                    reply = json.loads(await worker.reader.readexactly(size))
                    if isinstance(reply, dict):
                        worker.take_output()
                        return reply
            raise SandboxLost("the sandbox's reply was unusable", hung=False)
        except TimeoutError:
            output = await self._where_it_hangs()
            raise SandboxLost("time limit: the code had to be killed", True, output) from None
        except (OSError, EOFError, ValueError, RecursionError):
            output = worker.take_output()
            raise SandboxLost("the code ended its own process", False, output) from None

    async def close(self) -> None:
        await self._worker.close()

    async def _where_it_hangs(self) -> Printed:
        """Its forks write their stacks to one place, so they are asked one at a time."""
        worker = self._worker
        output = worker.take_output()
        for pid in sorted({worker.pid, *(int(each.name) for each in Path("/proc").glob("[0-9]*"))}):
            with suppress(OSError):
                if not _place(output) and os.getpgid(pid) == worker.pid:
                    await worker.dump_stack(pid)
                    output.stack.extend(worker.take_output().stack)
        return output


def _place(output: Printed) -> tuple[str, int] | None:
    return next(((file, line) for file, line, _ in output.stack if file in AGENT_FILES), None)
