"""One process from a fork server, as its owner sees it."""

import asyncio
import os
import re
import signal
import socket
from contextlib import suppress
from typing import NamedTuple, Self

from arc_common.processes.fork_server import ForkServer

_KEPT_OUTPUT_BYTES, _STACK_SECONDS = 48_000, 0.3
_DUMP = re.compile(r"Fatal Python error: |(Current t|T)hread 0x")
_FRAME = re.compile(r'File "(.+)", line (\d{1,9}) in (.+)')


class Printed(NamedTuple):
    """`stack` is what Python dumped as the process hung or crashed, from the innermost frame.

    A frame is a file, a line and a function.
    """

    text: str
    stack: list[tuple[str, int, str]]

    @classmethod
    def of(cls, output: bytes | bytearray) -> Self:
        text = output.decode(errors="replace")
        start = dump.start() if (dump := _DUMP.search(text)) else len(text)
        frames = _FRAME.findall(text, start)
        return cls(text[:start], [(file, int(line), name) for file, line, name in frames])


class Worker:
    """What is said through `reader` and `writer` is between the owner and the worker's program."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def __init__(self, server: ForkServer, pid: int, output: socket.socket) -> None:
        self.pid, self._server, self._output = pid, server, output
        self._printed = bytearray()
        output.setblocking(False)
        asyncio.get_running_loop().add_reader(output, self._read_output)

    @classmethod
    async def start(cls, server: ForkServer, settings: object) -> Self:
        """Raise ChildProcessError if the server does not work."""
        pid, connection, output = await asyncio.to_thread(server.fork, settings)
        reader, writer = await asyncio.open_unix_connection(sock=connection)
        worker = cls(server, pid, output)
        worker.reader, worker.writer = reader, writer
        return worker

    def take_output(self) -> Printed:
        """Return the end of what the process has printed since the last call."""
        self._read_output()
        printed, self._printed = self._printed, bytearray()
        return Printed.of(printed)

    async def dump_stack(self, pid: int | None = None) -> None:
        """Make the worker, or one of its own forks, add its stack to the output."""
        with suppress(OSError):
            os.kill(pid or self.pid, signal.SIGUSR1)
        await asyncio.sleep(_STACK_SECONDS)

    async def close(self) -> str:
        """End the process if it still runs, and say how it ended."""
        self.writer.close()
        try:
            return describe_exit(await asyncio.to_thread(self._server.end, self.pid))
        finally:
            self._read_output()
            asyncio.get_running_loop().remove_reader(self._output)
            self._output.close()

    def _read_output(self) -> None:
        with suppress(OSError):
            if chunk := self._output.recv(2**20):
                self._printed += chunk
                del self._printed[:-_KEPT_OUTPUT_BYTES]
            else:
                asyncio.get_running_loop().remove_reader(self._output)


def describe_exit(status: int | None) -> str:
    if status is None:
        return "its process ended"
    if status < 0:
        return f"its process was killed by {signal.Signals(-status).name}"
    return f"its process exited with status {status}"
