"""The host's side: starts sandboxes, talks to them, and trusts nothing that they say."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from worldmodel.faults import AGENT_FILES
from worldmodel.sandbox import extra_modules, wire
from worldmodel.sandbox.limits import KEPT_CHARACTERS
from worldmodel.sandbox.wire import Message

_FRAME = re.compile(rf'File "({"|".join(map(re.escape, AGENT_FILES))})", line (\d+)')
_STACK_SECONDS = 0.3


class SandboxLost(Exception):
    """The sandbox died or hung, and must be closed. `place` is its last file and line."""

    def __init__(self, message: str, hung: bool, place: tuple[str, int] | None = None) -> None:
        super().__init__(message)
        self.hung, self.place = hung, place


class ForkServer:
    """Its methods block for a moment, and may be called from any thread."""

    def __init__(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="arc-schema-sandboxes-"))
        self._control, theirs = socket.socketpair()
        self._lock = threading.Lock()
        roots = (Path(__file__).parents[2], Path(np.__file__).parents[1])
        environment = {
            "PYTHONPATH": os.pathsep.join(map(str, roots)),
            # Sets then iterate alike in every sandbox, so a rebuilt one finds the same plans.
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        }
        command = [sys.executable, "-SsP", "-m", "worldmodel.sandbox.fork_server"]
        with theirs:
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno()), str(self.home)],
                env=environment,
                cwd=self.home,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def fork(
        self, confined: bool, memory_bytes: int, modules: Iterable[str]
    ) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            request: Message = {"confined": confined, "memory_bytes": memory_bytes}
            request["modules"] = extra_modules.locations(modules)
            try:
                return self._send(request, [theirs.fileno()]), ours
            except (OSError, ValueError):
                ours.close()
                self.close()
                raise SandboxLost("no sandbox could be started", hung=False) from None

    def end(self, pid: int) -> None:
        with suppress(OSError, ValueError):
            self._send({"end": pid}, [])

    def close(self) -> None:
        with self._lock:
            self._control.close()
        self._process.wait()

    def _send(self, request: Message, descriptors: list[int]) -> int:
        with self._lock:
            socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)
            return int(self._control.recv(32))


class Sandbox:
    """Answers one request at a time."""

    def __init__(
        self,
        fork_server: ForkServer,
        pid: int,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._fork_server, self._pid, self._reader, self._writer = fork_server, pid, reader, writer

    @classmethod
    async def start(
        cls, fork_server: ForkServer, confined: bool, memory_bytes: int, modules: Iterable[str] = ()
    ) -> "Sandbox":
        pid, connection = await asyncio.to_thread(fork_server.fork, confined, memory_bytes, modules)
        return cls(fork_server, pid, *await asyncio.open_unix_connection(sock=connection))

    async def ask(self, request: bytes, seconds: float) -> Message:
        """`seconds` is the last resort, for code that the sandbox's own alarm cannot stop."""
        try:
            async with asyncio.timeout(seconds):
                self._writer.write(request)
                size, _ = wire.HEADER.unpack(await self._reader.readexactly(wire.HEADER.size))
                if size <= wire.MAX_REPLY_BYTES:
                    reply = json.loads(await self._reader.readexactly(size))
                    if isinstance(reply, dict):
                        return reply
            raise SandboxLost("the sandbox's reply was unusable", hung=False)
        except TimeoutError:
            place = await self._where_it_hangs()
            raise SandboxLost("time limit: the code had to be killed", True, place) from None
        except (OSError, EOFError, ValueError, RecursionError):
            raise SandboxLost("the code ended its own process", False, self._place()) from None

    def printed(self) -> str:
        """Return what the code had printed when the sandbox was lost."""
        file = self._fork_server.home / f"{self._pid}.printed"
        with suppress(OSError), file.open(encoding="utf-8", errors="replace") as printed:
            return printed.read(KEPT_CHARACTERS)
        return ""

    async def close(self) -> None:
        self._writer.close()
        await asyncio.to_thread(self._fork_server.end, self._pid)

    async def _where_it_hangs(self) -> tuple[str, int] | None:
        """Its forks write their stacks to one file, so they are asked one at a time."""
        for pid in sorted(
            {self._pid, *(int(entry.name) for entry in Path("/proc").glob("[0-9]*"))}
        ):
            with suppress(OSError):
                if os.getpgid(pid) == self._pid:
                    os.kill(pid, signal.SIGUSR1)
                    await asyncio.sleep(_STACK_SECONDS)
                    if place := self._place():
                        return place
        return None

    def _place(self) -> tuple[str, int] | None:
        with suppress(OSError), (self._fork_server.home / f"{self._pid}.stack").open("rb") as stack:
            if found := _FRAME.search(stack.read(2**16).decode(errors="replace")):
                return found[1], int(found[2][:9])
        return None
