"""Starting, resuming, forking and replaying runs."""

from collections.abc import Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from arc_agent.progress import Progress
from arc_schema.runs import launch, preflight, replaying
from arc_schema.runs.supervision import ShowProgress
from arc_schema.runs.threads import awaitable, blocking, for_caller
from arc_schema.runs.watching import Watcher, watching
from configs.loading import amend, load_config, read_settings
from configs.schema import Config, Mode
from events.values import GameInfo
from scoring.reading import read_for_scoring
from scoring.report import Report, report

Place = str | Path


@blocking
def run(
    output: Place,
    *,
    games: Sequence[str] | str | None = None,
    games_dir: Place | None = None,
    mode: Mode | None = None,
    model: str | None = None,
    environment: str | None = None,
    config: Config | Place | None = None,
    max_actions: int | None = None,
    max_cost: float | None = None,
    ray_address: str | None = None,
    unconfined: bool = False,
    seed: int | None = None,
    watch: Watcher | None = None,
    progress: ShowProgress | None = None,
) -> Report:
    """Play games into the new run folder `output`. `config` may be a file or a preset's name."""
    flags = flag_settings(games_dir, max_actions, max_cost, ray_address, unconfined, seed)
    flags |= {"games": game_names(games), "model": model, "environment": environment}
    settled = configure(config, flags, mode)
    if model:
        settled = settled.model_copy(update={"game_models": {}})
    launch.start(settled, Path(output), _showing(output, watch, progress))
    return _report(output)


@blocking
def resume(
    run: Place,
    *,
    model: str | None = None,
    config: Place | None = None,
    games_dir: Place | None = None,
    max_actions: int | None = None,
    max_cost: float | None = None,
    ray_address: str | None = None,
    unconfined: bool = False,
    seed: int | None = None,
    watch: Watcher | None = None,
    progress: ShowProgress | None = None,
) -> Report:
    """Go on with a run. `config` is a file whose settings amend those that the run had."""
    flags = flag_settings(games_dir, max_actions, max_cost, ray_address, unconfined, seed)
    launch.resume(Path(run), _amendments(config, flags), model, _showing(run, watch, progress))
    return _report(run)


@blocking
def fork(
    run: Place,
    game: str,
    at: int,
    output: Place,
    *,
    model: str | None = None,
    config: Place | None = None,
    games_dir: Place | None = None,
    max_actions: int | None = None,
    max_cost: float | None = None,
    ray_address: str | None = None,
    unconfined: bool = False,
    seed: int | None = None,
    watch: Watcher | None = None,
    progress: ShowProgress | None = None,
) -> Report:
    """Start a new run that takes a local game up after its first `at` actions."""
    flags = flag_settings(games_dir, max_actions, max_cost, ray_address, unconfined, seed)
    changes, show = _amendments(config, flags), _showing(output, watch, progress)
    launch.fork(Path(run), game, at, Path(output), changes, model, show)
    return _report(output)


run_async, resume_async, fork_async = awaitable(run), awaitable(resume), awaitable(fork)


@blocking
def replay(run: Place, *, games_dir: Place | None = None) -> replaying.Replay:
    """Check a run's log, and play its actions again on the games that are at hand."""
    return replaying.replay(Path(run), str(games_dir) if games_dir else None)


@blocking
def games(
    *,
    games_dir: Place | None = None,
    mode: Mode | None = None,
    config: Config | Place | None = None,
) -> list[GameInfo]:
    """List the games that `run` could play with these settings."""
    settled = configure(config, {"games_dir": games_dir and str(games_dir)}, mode)
    return list(preflight.offered_games(preflight.with_absolute_paths(settled))[0].values())


def fresh_folder() -> Path:
    stem = Path("runs", datetime.now().strftime("%Y%m%d-%H%M%S"))
    candidates = (stem.with_name(f"{stem.name}-{n}") if n > 1 else stem for n in count(1))
    return next(folder for folder in candidates if not folder.exists())


def _report(folder: Place) -> Report:
    return report([read_for_scoring(Path(folder))])


def _showing(folder: Place, watch: Watcher | None, progress: ShowProgress | None) -> ShowProgress:
    listeners = [*filter(None, (progress, watch and watching(Path(folder), watch)))]

    def show(update: Progress) -> None:
        for listener in listeners:
            listener(update)

    return for_caller(show)


def flag_settings(
    games_dir: Place | None,
    max_actions: int | None,
    max_cost: float | None,
    ray_address: str | None,
    unconfined: bool,
    seed: int | None,
) -> dict[str, Any]:
    return {
        "games_dir": games_dir and str(games_dir),
        "limits": {"max_actions": max_actions, "max_cost": max_cost},
        "ray_address": ray_address,
        "sandbox": {"unconfined": unconfined or None},
        "seed": seed,
    }


def game_names(games: Sequence[str] | str | None) -> list[str] | None:
    if isinstance(games, str):
        return [name.strip() for name in games.split(",") if name.strip()] or [games]
    return None if games is None else list(games)


def configure(config: Config | Place | None, flags: dict[str, Any], mode: Mode | None) -> Config:
    flags = with_mode(flags, mode)
    return amend(config, flags) if isinstance(config, Config) else load_config(config, **flags)


def with_mode(flags: dict[str, Any], mode: Mode | None) -> dict[str, Any]:
    own_games = flags["games_dir"] or flags.get("environment")
    return flags | {"mode": mode or ("offline" if own_games else None)}


def _amendments(config: Place | None, flags: dict[str, Any]) -> list[dict[str, Any]]:
    return [read_settings(config)[1], flags] if config else [flags]
