"""Plays one run, or several side by side, on one set of actors."""

import asyncio
import errno
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from actors.pools import Hosting, RunNeeds, SharedActors
from arc_agent.call_limits import Budget
from arc_agent.tool_server import serving_tools
from arc_common.errors import ActorLost, Fault
from arc_common.sockets.server import listening
from arc_common.tool_socket import SOCKET_NAME
from arc_schema.control.steering_protocol import STEERING_SOCKET
from arc_schema.control.steering_server import SteeringServer
from arc_schema.control.tool_forwarding import forward
from arc_schema.runs.coordinator import Coordinator
from arc_schema.runs.openings import Opening
from arc_schema.runs.stopping import StopRequest, forced_exit_after, going_on, on_stop, stop_request
from arc_schema.runs.supervision import ShowProgress
from events.log import LogUnwritable

_Listeners = tuple[socket.socket, socket.socket]
# After a stop, actors that do not answer get this long. A frame of the service is worth more.
_STOP_SECONDS, _STOP_SECONDS_ON_SERVICE = 20, 120
# Leaving Ray then gets this long. It takes about six seconds if the head is gone.
_LEAVING_SECONDS = 15


@dataclass(frozen=True)
class DrivenRun:
    """What is in `held` is let go as soon as this run is over, while others may still play."""

    opening: Opening
    show: ShowProgress
    held: ExitStack = field(default_factory=ExitStack)


def drive(
    runs: Sequence[DrivenRun], budgets: Sequence[Budget], hosting: Hosting, began: float
) -> None:
    """A deadline counts from the time at which the command `began`.

    Raises KeyboardInterrupt if a run is stopped before its games have begun, or by force.
    """
    setups = [run.opening.setup for run in runs]
    with stop_request() as request, _advising(setups[0].folder), ExitStack() as stack:
        stack.enter_context(forced_exit_after(request, _stop_seconds(runs) + _LEAVING_SECONDS))
        # The sockets come first, so that an external player can call while Ray is still starting.
        listeners = [_listen(stack.enter_context(run.held), run.opening) for run in runs]
        host = stack.enter_context(hosting(setups[0].config.ray_address))
        if request.sent:
            raise KeyboardInterrupt
        needs = [RunNeeds(setup.folder, setup.config, len(setup.games)) for setup in setups]
        try:
            actors = SharedActors(host, needs, budgets)
            asyncio.run(_play_all(runs, listeners, actors, request, began))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        except (ActorLost, LogUnwritable):
            if request.sent:
                # The signal has reached a cluster that we joined as well.
                raise KeyboardInterrupt from None
            raise


@contextmanager
def _advising(folder: Path) -> Iterator[None]:
    try:
        yield
    except LogUnwritable as error:
        advice = "All that is logged is safe. Make room if the disk is full, and then"
        raise LogUnwritable(f"{error}. {advice} {going_on(folder)}") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Fault(f"{error}. Make room on the disk, and then {going_on(folder)}") from None


def _listen(held: ExitStack, opening: Opening) -> _Listeners:
    folder = opening.setup.folder
    return (
        held.enter_context(listening(SOCKET_NAME, linked_from=folder)),
        held.enter_context(listening(STEERING_SOCKET, linked_from=folder)),
    )


async def _play_all(
    runs: Sequence[DrivenRun],
    listeners: Sequence[_Listeners],
    actors: SharedActors,
    request: StopRequest,
    began: float,
) -> None:
    on_service = sum(run.opening.setup.config.remote for run in runs)
    coordinators = [
        Coordinator(run.opening, actors.pools(number), run.show, len(runs), on_service, began)
        for number, run in enumerate(runs)
    ]
    tasks = [*map(asyncio.create_task, map(_play, runs, coordinators, listeners))]

    def stop() -> None:
        for coordinator, task in zip(coordinators, tasks, strict=True):
            if coordinator.begun:
                coordinator.supervisor.stop()
            else:
                task.cancel()

    def stop_in_time() -> None:
        stop()
        _cancel_all_after(_stop_seconds(runs))

    with on_stop(request, stop_in_time):
        try:
            _, others = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
            if others:
                stop()
            outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        finally:
            await actors.close_sandboxes()
    if errors := [outcome for outcome in outcomes if outcome]:
        # A failure says more than the cancellations that followed from it.
        raise max(errors, key=lambda error: isinstance(error, Exception))


def _stop_seconds(runs: Sequence[DrivenRun]) -> float:
    on_service = any(run.opening.setup.config.remote for run in runs)
    return _STOP_SECONDS_ON_SERVICE if on_service else _STOP_SECONDS


def _cancel_all_after(seconds: float) -> None:
    """The log is then as a kill leaves it, and a resume goes on from there."""

    def cancel_all() -> None:
        for task in asyncio.all_tasks():
            task.cancel()
        # As the tasks clean up, they may wait for the same actors again.
        _cancel_all_after(0.2)

    asyncio.get_running_loop().call_later(seconds, cancel_all)


async def _play(run: DrivenRun, coordinator: Coordinator, listeners: _Listeners) -> None:
    tools = partial(forward, coordinator.roster, coordinator.pools)
    with run.held:
        try:
            await coordinator.open()
            async with SteeringServer(coordinator).serving(listeners[1]):
                async with serving_tools(listeners[0], tools), coordinator.card.kept_alive():
                    await coordinator.play()
                await coordinator.card.close(coordinator.roster, coordinator.supervisor.stopped)
        finally:
            await coordinator.close()
