"""The commands that play, and those that serve or check a run."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import arc_schema
from arc_common.errors import Fault
from arc_schema.cli import options as o

if TYPE_CHECKING:
    from scoring.report import Report

INTERRUPTED = 130


def run(
    games: o.Games = None,
    games_dir: o.GamesDir = None,
    mode: o.Mode = None,
    model: o.Model = None,
    config: o.ConfigFile = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="RUN", help="By default runs/<time>.")
    ] = None,
    max_actions: o.MaxActions = None,
    max_cost: o.MaxCost = None,
    ray_address: o.RayAddress = None,
    unconfined: o.Unconfined = False,
    seed: o.Seed = None,
) -> None:
    """Play games. With no options, the bundled games, by the keyless builtin agent."""
    from arc_schema.playing import fresh_folder

    _play(
        arc_schema.run,
        folder := output or fresh_folder(),
        output=folder,
        games=games,
        games_dir=games_dir,
        mode=mode,
        model=model,
        config=config,
        max_actions=max_actions,
        max_cost=max_cost,
        ray_address=ray_address,
        unconfined=unconfined,
        seed=seed,
    )


def resume(
    run: o.RunFolder,
    model: o.Model = None,
    config: o.ConfigFile = None,
    games_dir: o.GamesDir = None,
    max_actions: o.MaxActions = None,
    max_cost: o.MaxCost = None,
    ray_address: o.RayAddress = None,
    unconfined: o.Unconfined = False,
    seed: o.Seed = None,
) -> None:
    """Go on with a run that was stopped, or that reached a limit which is now raised."""
    _play(arc_schema.resume, run, **locals())


def fork(
    run: o.RunFolder,
    game: Annotated[str, Option("-g", "--game", metavar="ID", help="ID[@attempt].")],
    at: Annotated[int, Option(metavar="STEP", help="How many of its actions to keep.")],
    output: Annotated[Path, Option("-o", "--output", metavar="RUN2", help="The new run's folder.")],
    model: o.Model = None,
    config: o.ConfigFile = None,
    games_dir: o.GamesDir = None,
    max_actions: o.MaxActions = None,
    max_cost: o.MaxCost = None,
    ray_address: o.RayAddress = None,
    unconfined: o.Unconfined = False,
    seed: o.Seed = None,
) -> None:
    """Start a new run from any step of a local game, with that moment's notes and model."""
    _play(arc_schema.fork, output, **locals())


def _play(play: "Callable[..., Report]", folder: Path, /, **arguments: Any) -> None:
    from arc_schema.cli.progress import progress
    from arc_schema.tables import print_report

    with progress() as show:
        report = play(**arguments, progress=show)
    print_report(report)
    endings = {attempt.ending for attempt in report.attempts}
    # An attempt that `retry` has stopped is followed by another, and waits for no resume.
    latest = {a.game_id: a.ending for a in sorted(report.attempts, key=lambda a: a.attempt)}
    stopped = "cancelled" in latest.values()
    print(f"Run: {folder}\nNext: arc-schema {'resume' if stopped else 'view'} {folder}")
    if stopped or "fault" in endings:
        raise Exit(INTERRUPTED if stopped else 1)


def replay(run: o.RunFolder, games_dir: o.GamesDir = None) -> None:
    """Check a run's log and policies, and replay its actions on the games at hand."""
    from arc_schema.tables import print_report
    from scoring.report import report

    result = arc_schema.replay(run, games_dir=games_dir)
    print_report(report([result.run]))
    if result.unplayed:
        print(f"Not replayed, for want of the game (--games-dir): {', '.join(result.unplayed)}.")
    for problem in result.problems:
        print(f"Failed: {problem}")
    if not result.ok:
        raise Fault(f"{run} fails its checks: {result.problems[0]}")
    print(
        f"Passed: {result.events} events, hash chain intact, policies kept, "
        f"{len(result.replayed)} episodes replayed to the same frames."
    )


def games(games_dir: o.GamesDir = None, mode: o.Mode = None, config: o.ConfigFile = None) -> None:
    """List the games that can be played."""
    offered = arc_schema.games(games_dir=games_dir, mode=mode, config=config)
    width = max((len(game.game_id) for game in offered), default=0)
    for game in offered:
        baselines = f"{len(game.baselines)} levels, {game.baseline_kind} baseline of "
        told = f"{baselines}{sum(game.baselines)} actions" if game.baselines else "no baseline"
        print(f"{game.game_id:<{width}}  {told}")


def doctor(
    model: o.Model = None,
    config: o.ConfigFile = None,
    games_dir: o.GamesDir = None,
    mode: o.Mode = None,
    ray_address: o.RayAddress = None,
) -> None:
    """Check games, keys, the sandbox and Ray, at no cost."""
    from arc_schema.doctor import examine
    from arc_schema.playing import configure

    flags = {"model": model, "games_dir": games_dir and str(games_dir), "ray_address": ray_address}
    healthy = True
    for finding in examine(configure(config, flags, mode)):
        print(
            f"{'ok' if finding.ok else 'FAILED':<6} {finding.subject}: {finding.detail}", flush=True
        )
        healthy &= finding.ok
    raise Exit(0 if healthy else 1)


def mcp(
    run: o.RunFolder, game: Annotated[str, Argument(metavar="GAME", help="ID[@attempt].")]
) -> None:
    """Serve a live game's tools over MCP, on stdio."""
    from arc_schema.mcp_server import serve

    asyncio.run(serve(run, game))


def tool() -> None:
    """Call a tool in a live run: tool RUN GAME [TOOL [JSON]]."""
    # Listed here for --help. arc_schema.__main__ takes the call before typer is loaded.
    from arc_schema.cli.tool import main

    main()
