"""Backtesting and searching a world model against a recorded history."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path

from actors.clients import SandboxClient
from arc_common.errors import BadInput
from arc_games.catalogue import GameSource, local_games
from arc_schema.analysis.local_sandboxes import ModelCode, local_sandboxes
from arc_schema.analysis.unseen import MOST_UNSEEN, UnseenBacktest, measure_unseen
from arc_schema.formats.recordings import read_recording
from arc_schema.formats.schema_traces import read_trace
from arc_schema.runs.changed_games import refuse_changed_games
from arc_schema.runs.preflight import with_confinement_settled
from arc_schema.runs.threads import blocking
from configs.loading import amend, variable
from configs.schema import Config, SandboxSettings
from events.backtests import Backtest
from events.episode import Episode
from events.log import LOG_NAME, DamagedLog
from events.run import Run, match_game, read_run
from events.searches import Search
from events.types import FrameObserved, Step
from worldmodel.contract import is_arc
from worldmodel.host.requests import MOST_WORKERS, SearchRequest
from worldmodel.search.planning import Method


@blocking
def backtest(
    model: str | Path,
    history: str | Path,
    *,
    unconfined: bool = False,
    seconds: float | None = None,
    unseen: int | None = None,
    seed: int = 0,
    games_dir: str | Path | None = None,
) -> Backtest:
    """Test the world model in the file `model` against a recording, or against `RUN:GAME`.

    With `unseen`, it is also compared with the real game on that many transitions that are not in
    the history, and the result has a field `unseen`. The game is looked for in `games_dir`, or
    else where the run had it.
    """
    episode = read_history(history)
    if unseen is None:
        return backtest_on(model, episode, unconfined, seconds)
    if not 1 <= unseen <= MOST_UNSEEN:
        raise BadInput(f"unseen must be from 1 to {MOST_UNSEEN:,}, not {unseen}")
    game = _local_game(history, episode, games_dir)
    report = backtest_on(model, episode, unconfined, seconds)
    if not report.loaded:
        return report
    code, settings = ModelCode.read(model, episode), _sandbox_settings(episode, unconfined, seconds)
    measured = asyncio.run(measure_unseen(code, episode.timeline, game, settings, unseen, seed))
    return UnseenBacktest(**dict(report), unseen=measured)


@blocking
def plan(
    model: str | Path,
    history: str | Path,
    *,
    at: int | None = None,
    workers: int | None = None,
    heuristic: bool = True,
    seconds: float = 300,
    goal: str | None = None,
    subgoals: Sequence[str] = (),
    movable: Sequence[str] = (),
    method: Method = "auto",
    unconfined: bool = False,
) -> Search:
    """Search from the state after `at` actions, or by default from the history's end.

    The plan passes the `subgoals` in order. If `movable` names letters of the board, or parts of
    the state such as `pieces[2]`, it changes no others.
    """
    episode = read_history(history)
    at = episode.steps if at is None else at
    if not 0 <= at <= episode.steps:
        raise BadInput(f"{history} has no step {at}: it has 0 to {episode.steps}")
    if (state := episode.timeline[at].state) != "NOT_FINISHED":
        raise BadInput(f"{history} is at {state} after step {at}: choose another step with --at")
    if not 0 < seconds < 10**7 or not 1 <= (1 if workers is None else workers) <= MOST_WORKERS:
        raise BadInput(f"seconds must be above 0, and workers from 1 to {MOST_WORKERS}")
    for name, texts in (("subgoals", subgoals), ("movable", movable)):
        if isinstance(texts, str) or not all(isinstance(t, str) and t.strip() for t in texts):
            raise BadInput(f"{name} must be a list of texts, none of them empty")
    request = SearchRequest(
        seconds=seconds, goal=goal, use_heuristic=heuristic, method=method, workers=workers
    )
    request = replace(request, subgoals=tuple(subgoals), movable=tuple(movable))
    settings = _sandbox_settings(episode, unconfined)
    code = ModelCode.read(model, episode)
    return _ask(code, episode.timeline[: at + 1], settings, lambda it: it.search(request))


def backtest_on(
    model: str | Path, episode: Episode, unconfined: bool, seconds: float | None = None
) -> Backtest:
    settings = _sandbox_settings(episode, unconfined, seconds)
    code = ModelCode.read(model, episode)
    return _ask(code, episode.timeline, settings, lambda client: client.backtest())


def read_history(history: str | Path) -> Episode:
    """The episode that `RUN:GAME` names, or the last play in a recording."""
    if run := _run_named_by(history):
        episode = run.find(str(history).rpartition(":")[2])
    elif Path(history).is_dir():
        raise BadInput(f"{history}: name a game too, as RUN:GAME")
    else:
        episode = Episode(str(history), timeline=_last_play(Path(history)))
    if not episode.timeline or not any(isinstance(s, FrameObserved) for s in episode.timeline):
        raise BadInput(f"{history}: this history has no frames")
    return episode


def _run_named_by(history: str | Path) -> Run | None:
    folder, colon, _ = str(history).rpartition(":")
    if not colon or Path(history).exists() or not (Path(folder) / LOG_NAME).exists():
        return None
    run = read_run(folder)
    if run.damage:
        raise DamagedLog(run.damage)
    return run


def _local_game(history: str | Path, episode: Episode, games_dir: str | Path | None) -> GameSource:
    if not (run := _run_named_by(history)):
        raise BadInput(f"{history}: unseen transitions need a run's history, as RUN:GAME")
    game_id = episode.game.game_id
    try:
        folder = games_dir or run.config.get("games_dir") or variable("ENVIRONMENTS_DIR")
        # A folder of ARC's games may stand in for the environment that a run had.
        plugin = None if games_dir and is_arc(episode.world) else run.config.get("environment")
        games = local_games(str(folder) if folder else None, plugin, [game_id])
        game = games[match_game(game_id, games)]
    except BadInput as error:
        advice = (
            f"unseen transitions need {game_id} on this machine: name its folder with --games-dir"
        )
        raise BadInput(f"{advice} ({error})") from None
    refuse_changed_games([episode.game], games)
    return replace(game, seed=episode.seed)


def _sandbox_settings(
    episode: Episode, unconfined: bool, seconds: float | None = None
) -> SandboxSettings:
    """A world model may import the modules that the episode's run allowed."""
    limit = {} if seconds is None else {"seconds": seconds}
    modules = [module.name for module in episode.policy.modules]
    config = amend(Config(), {"sandbox": {"unconfined": unconfined, "modules": modules} | limit})
    return with_confinement_settled(config, needs_sandbox=True).sandbox


def _last_play(file: Path) -> list[Step]:
    from arc_schema.formats.sources import shape_of

    if shape_of(file) == "trace":
        return [event for _, event in read_trace(file)[-1].events if isinstance(event, Step)]
    return read_recording(file)[-1].timeline


def _ask[Result](
    code: ModelCode,
    timeline: list[Step],
    settings: SandboxSettings,
    question: Callable[[SandboxClient], Awaitable[Result]],
) -> Result:
    async def ask() -> Result:
        async with local_sandboxes(code, timeline, settings) as sandboxes:
            return await question(sandboxes)

    return asyncio.run(ask())
