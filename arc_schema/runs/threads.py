"""Lets the API, which runs event loops of its own, be called from inside another loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import Context, ContextVar
from functools import partial, wraps
from typing import Any

from arc_agent.progress import Progress
from arc_schema.runs.stopping import STOP_REQUEST, StopRequest
from arc_schema.runs.supervision import ShowProgress

# Is set in a thread that works for an async caller.
_CALLERS_LOOP: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("loop", default=None)
# Is true while a driver waits for the caller's own function to return.
DRIVER_WAITS = ContextVar("driver_waits", default=False)


def blocking[**Given, Result](function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Where a loop is running, as in Jupyter, the function works in a thread and is waited for."""

    @wraps(function)
    def call(*arguments: Given.args, **keywords: Given.kwargs) -> Result:
        if not _inside_loop():
            return function(*arguments, **keywords)
        result, stop = _in_thread(partial(function, *arguments, **keywords))
        try:
            return result.result()
        except KeyboardInterrupt:
            stop.send()
            return result.result()

    return call


def awaitable[**Given, Result](
    function: Callable[Given, Result],
) -> Callable[Given, Coroutine[Any, Any, Result]]:
    """Cancelling the call stops its runs in order, and takes effect once they have stopped."""

    @wraps(function, assigned=("__doc__", "__annotations__"))
    async def call(*arguments: Given.args, **keywords: Given.kwargs) -> Result:
        loop, done = asyncio.get_running_loop(), asyncio.Event()
        result, stop = _in_thread(partial(function, *arguments, **keywords), loop)
        result.add_done_callback(lambda _: loop.call_soon_threadsafe(done.set))
        cancellation = None
        while not done.is_set():
            try:
                await done.wait()
            except asyncio.CancelledError as error:
                cancellation = error
                stop.send()
        if cancellation:
            raise cancellation
        return result.result()

    call.__name__ = call.__qualname__ = f"{function.__name__}_async"
    return call


def for_caller(show: ShowProgress) -> ShowProgress:
    """An async caller's function is called in its own loop, and the driver does not wait for it."""
    loop = _CALLERS_LOOP.get()

    def call(progress: Progress) -> None:
        if loop:
            loop.call_soon_threadsafe(show, progress, context=Context())
            return
        token = DRIVER_WAITS.set(True)
        try:
            show(progress)
        finally:
            DRIVER_WAITS.reset(token)

    return call


def _inside_loop() -> bool:
    with suppress(RuntimeError):
        return bool(asyncio.get_running_loop())
    return False


def _in_thread[Result](
    work: Callable[[], Result], loop: asyncio.AbstractEventLoop | None = None
) -> tuple[Future[Result], StopRequest]:
    result, stop = Future[Result](), StopRequest()

    def run() -> None:
        STOP_REQUEST.set(stop)
        _CALLERS_LOOP.set(loop)
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, name="arc-schema").start()
    return result, stop
