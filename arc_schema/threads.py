"""Lets the API, which runs event loops of its own, be called from inside another loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import partial, wraps
from typing import Any

from arc_schema.driver.stopping import STOP_REQUEST, StopRequest

_CALLBACKS = ("progress", "watch")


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
        for name in _CALLBACKS:
            if callback := keywords.get(name):
                keywords[name] = partial(_call_in_loop, loop, callback)
        result, stop = _in_thread(partial(function, *arguments, **keywords))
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


def _inside_loop() -> bool:
    with suppress(RuntimeError):
        return bool(asyncio.get_running_loop())
    return False


def _in_thread[Result](work: Callable[[], Result]) -> tuple[Future[Result], StopRequest]:
    result, stop = Future[Result](), StopRequest()

    def run() -> None:
        STOP_REQUEST.set(stop)
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, name="arc-schema").start()
    return result, stop


def _call_in_loop(loop: asyncio.AbstractEventLoop, callback: Any, *arguments: object) -> None:
    """The driver waits, because `watch` is shown an episode that the driver goes on changing."""

    async def call() -> None:
        callback(*arguments)

    asyncio.run_coroutine_threadsafe(call(), loop).result()
