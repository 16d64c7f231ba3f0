"""How a driver learns that it should stop, from a signal or another thread, and how to go on."""

import asyncio
import shlex
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from arc_common.processes.fork_server import STOP_SIGNALS
from arc_schema.runs.experiments.folder import experiment_of, is_experiment
from events.log import LOG_NAME


class StopRequest:
    """Carries a request to stop to a driver, which may not be listening yet."""

    def __init__(self) -> None:
        # A signal's handler may interrupt the thread that holds the lock.
        self._lock, self.sent = threading.RLock(), False
        self._listener: Callable[[], object] | None = None

    def send(self) -> None:
        with self._lock:
            self.sent = True
            if self._listener:
                self._listener()

    def listen(self, listener: Callable[[], object] | None) -> None:
        with self._lock:
            self._listener = listener
            if listener and self.sent:
                listener()


# Is set in a thread that drives runs on behalf of another thread.
STOP_REQUEST: ContextVar[StopRequest | None] = ContextVar("stop_request", default=None)
# Ends the process. Only a command sets it, since a caller of the API owns its process.
FORCED_EXIT: ContextVar[Callable[[], None] | None] = ContextVar("forced_exit", default=None)


@contextmanager
def stop_request() -> Iterator[StopRequest]:
    """Ctrl-C, SIGTERM and SIGHUP only send the request, so they cut no start or clean-up short."""
    request = STOP_REQUEST.get() or StopRequest()
    with _handlers_kept() as numbers:
        for number in numbers:
            signal.signal(number, lambda *_: request.send())
        yield request


@contextmanager
def on_stop(request: StopRequest, stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` in the running loop each time that the request is sent."""
    loop = asyncio.get_running_loop()
    with _handlers_kept() as numbers:
        # Only the loop's own handlers wake it when another thread gets the signal.
        for number in numbers:
            loop.add_signal_handler(number, request.send)
        request.listen(lambda: loop.call_soon_threadsafe(stop))
        try:
            yield
        finally:
            request.listen(None)
            for number in numbers:
                loop.remove_signal_handler(number)


@contextmanager
def forced_exit_after(request: StopRequest, seconds: float) -> Iterator[None]:
    """End a command that is still in this block so long after a stop.

    Ray's calls wait for minutes on a head that is gone, and nothing can interrupt them.
    """
    force = FORCED_EXIT.get()
    if not force or threading.current_thread() is not threading.main_thread():
        yield
        return
    left = threading.Event()
    # No handler runs while the main thread is inside Ray, but a signal's number is written here.
    reader, writer = socket.socketpair()
    reader.settimeout(0.5)
    writer.setblocking(False)

    def watch() -> None:
        with reader:
            while not (request.sent or left.is_set()):
                with suppress(TimeoutError):
                    if set(reader.recv(64)) & set(STOP_SIGNALS):
                        break
            if not left.wait(seconds):
                force()

    with writer:
        before = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            left.set()
            signal.set_wakeup_fd(before)


def going_on(folder: Path) -> str:
    """Say how to go on with a run or an experiment that is not live."""
    if is_experiment(folder) or experiment_of(folder):
        return "give the same `arc-schema experiment` command again"
    if (folder / LOG_NAME).exists():
        return f"use `arc-schema resume {shlex.quote(str(folder))}`"
    return "give the same command again"


@contextmanager
def _handlers_kept() -> Iterator[list[signal.Signals]]:
    """Give the signals that this thread may handle, and put their handlers back afterwards."""
    numbers = []
    if threading.current_thread() is threading.main_thread():
        numbers = [signal.SIGINT, signal.SIGTERM]
        # Under nohup, the user has asked that a closed terminal should not end the run.
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in numbers}
    try:
        yield numbers
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)
