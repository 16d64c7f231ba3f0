"""Plays one run, or several side by side, on one set of actors."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from actors.pools import Hosting, RunNeeds, SharedActors
from arc_agent.call_limits import Budget
from arc_agent.tool_server import ToolServer
from arc_common.tool_socket import SOCKET_NAME
from arc_schema.control.forwarding import forward
from arc_schema.control.sockets import listening
from arc_schema.control.steering_protocol import STEERING_SOCKET
from arc_schema.control.steering_server import SteeringServer
from arc_schema.runs.coordinator import Coordinator
from arc_schema.runs.openings import Opening
from arc_schema.runs.stopping import on_stop
from arc_schema.runs.supervision import ShowProgress

_Listeners = tuple[socket.socket, socket.socket]


@dataclass(frozen=True)
class DrivenRun:
    """What is in `held` is let go as soon as this run is over, while others may still play."""

    opening: Opening
    show: ShowProgress
    held: ExitStack = field(default_factory=ExitStack)


def drive(runs: Sequence[DrivenRun], budgets: Sequence[Budget], hosting: Hosting) -> None:
    """Raises KeyboardInterrupt if a run is stopped before its games have begun."""
    setups = [run.opening.setup for run in runs]
    with ExitStack() as stack:
        # The sockets come first, so that an external player can call while Ray is still starting.
        listeners = [_listen(stack.enter_context(run.held), run.opening) for run in runs]
        host = stack.enter_context(hosting(setups[0].config.ray_address))
        needs = [RunNeeds(setup.folder, setup.config, len(setup.games)) for setup in setups]
        try:
            asyncio.run(_play_all(runs, listeners, SharedActors(host, needs, budgets)))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def _listen(held: ExitStack, opening: Opening) -> _Listeners:
    folder = opening.setup.folder
    return (
        held.enter_context(listening(folder, SOCKET_NAME)),
        held.enter_context(listening(folder, STEERING_SOCKET)),
    )


async def _play_all(
    runs: Sequence[DrivenRun], listeners: Sequence[_Listeners], actors: SharedActors
) -> None:
    on_service = sum(run.opening.setup.config.remote for run in runs)
    coordinators = [
        Coordinator(run.opening, actors.pools(number), run.show, len(runs), on_service)
        for number, run in enumerate(runs)
    ]
    tasks = [*map(asyncio.create_task, map(_play, runs, coordinators, listeners))]

    def stop() -> None:
        for coordinator, task in zip(coordinators, tasks, strict=True):
            if coordinator.begun:
                coordinator.supervisor.stop()
            else:
                task.cancel()

    try:
        with on_stop(stop):
            _, others = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
            if others:
                stop()
            outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    finally:
        await actors.close_sandboxes()
    if errors := [outcome for outcome in outcomes if outcome]:
        # A failure says more than the cancellations that followed from it.
        raise max(errors, key=lambda error: isinstance(error, Exception))


async def _play(run: DrivenRun, coordinator: Coordinator, listeners: _Listeners) -> None:
    tools = ToolServer(partial(forward, coordinator.roster, coordinator.pools))
    with run.held:
        try:
            await coordinator.open()
            async with SteeringServer(coordinator).serving(listeners[1]):
                async with tools.serving(listeners[0]), coordinator.card.kept_alive():
                    await coordinator.play()
                await coordinator.card.close(coordinator.roster, coordinator.supervisor.stopped)
        finally:
            await coordinator.close()
