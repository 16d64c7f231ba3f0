"""Backtesting and searching a world model against a recorded history."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from actors.clients import SandboxClient
from arc_common.errors import BadInput
from arc_common.files import read_text
from arc_schema.driver.preflight import with_confinement_settled
from arc_schema.formats.recordings import read_recording
from arc_schema.formats.schema_traces import read_trace
from arc_schema.local_sandboxes import local_sandboxes
from configs.loading import amend
from configs.schema import Config
from events.backtests import Backtest
from events.episode import Episode
from events.log import LOG_NAME, DamagedLog
from events.run import read_run
from events.searches import Search
from events.types import FrameObserved, Step
from worldmodel.host.orders import MOST_WORKERS, SearchOrder
from worldmodel.search.planning import Method


def backtest(model: str | Path, history: str | Path, *, unconfined: bool = False) -> Backtest:
    """`model` is a world model's file. `history` is a recording, or `RUN:GAME`."""
    return backtest_on(model, read_history(history), unconfined)


def plan(
    model: str | Path,
    history: str | Path,
    *,
    at: int | None = None,
    workers: int | None = None,
    heuristic: bool = True,
    seconds: float = 300,
    goal: str | None = None,
    method: Method = "auto",
    unconfined: bool = False,
) -> Search:
    """Search from the state after `at` actions; by default from the history's end."""
    episode = read_history(history)
    at = episode.steps if at is None else at
    if not 0 <= at <= episode.steps:
        raise BadInput(f"{history} has no step {at}: it has 0 to {episode.steps}")
    if (state := episode.timeline[at].state) != "NOT_FINISHED":
        raise BadInput(f"{history} is at {state} after step {at}: choose another step with --at")
    if not 0 < seconds < 10**7 or not 1 <= (1 if workers is None else workers) <= MOST_WORKERS:
        raise BadInput(f"seconds must be above 0, and workers from 1 to {MOST_WORKERS}")
    order = SearchOrder(
        seconds=seconds, goal=goal, use_heuristic=heuristic, method=method, workers=workers
    )
    return _ask(model, episode.timeline[: at + 1], unconfined, lambda it: it.search(order))


def backtest_on(model: str | Path, episode: Episode, unconfined: bool) -> Backtest:
    return _ask(model, episode.timeline, unconfined, lambda sandboxes: sandboxes.backtest())


def read_history(history: str | Path) -> Episode:
    """Of a file with several plays, the last."""
    run, colon, game = str(history).rpartition(":")
    if colon and not Path(history).exists() and (Path(run) / LOG_NAME).exists():
        found = read_run(run)
        if found.damage:
            raise DamagedLog(found.damage)
        episode = found.find(game)
    elif Path(history).is_dir():
        raise BadInput(f"{history}: name a game too, as RUN:GAME")
    else:
        episode = Episode(str(history), timeline=_last_play(Path(history)))
    if not episode.timeline or not any(isinstance(s, FrameObserved) for s in episode.timeline):
        raise BadInput(f"{history}: this history has no frames")
    return episode


def _last_play(file: Path) -> list[Step]:
    from arc_schema.formats.sources import shape_of

    if shape_of(file) == "trace":
        return [event for _, event in read_trace(file)[-1].events if isinstance(event, Step)]
    return read_recording(file)[-1].timeline


def _ask[Result](
    model: str | Path,
    timeline: list[Step],
    unconfined: bool,
    question: Callable[[SandboxClient], Awaitable[Result]],
) -> Result:
    source = read_text(Path(model))
    config = amend(Config(), {"sandbox": {"unconfined": unconfined}})
    settings = with_confinement_settled(config, needs_sandbox=True).sandbox

    async def ask() -> Result:
        async with local_sandboxes(source, timeline, settings) as sandboxes:
            return await question(sandboxes)

    return asyncio.run(ask())
