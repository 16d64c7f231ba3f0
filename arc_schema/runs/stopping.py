"""How a driver learns that it should stop: from a signal, or from the thread that waits for it."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class StopRequest:
    """Carries a request to stop to a driver in another thread, which may not be listening yet."""

    def __init__(self) -> None:
        self._lock, self._sent = threading.Lock(), False
        self._listener: Callable[[], object] | None = None

    def send(self) -> None:
        with self._lock:
            self._sent = True
            if self._listener:
                self._listener()

    def listen(self, listener: Callable[[], object] | None) -> None:
        with self._lock:
            self._listener = listener
            if listener and self._sent:
                listener()


# Is set in a thread that drives runs on behalf of another thread.
STOP_REQUEST: ContextVar[StopRequest | None] = ContextVar("stop_request", default=None)


@contextmanager
def on_stop(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` in the running loop at each Ctrl-C, SIGTERM, SIGHUP or `StopRequest`."""
    loop, request = asyncio.get_running_loop(), STOP_REQUEST.get() or StopRequest()
    numbers = []
    if threading.current_thread() is threading.main_thread():
        numbers = [signal.SIGINT, signal.SIGTERM]
        # Under nohup, the user has asked that a closed terminal should not end the run.
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in numbers}
    for number in numbers:
        loop.add_signal_handler(number, stop)
    request.listen(lambda: loop.call_soon_threadsafe(stop))
    try:
        yield
    finally:
        request.listen(None)
        for number, handler in handlers.items():
            loop.remove_signal_handler(number)
            signal.signal(number, handler or signal.SIG_DFL)
