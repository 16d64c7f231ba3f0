"""The commands that study a world model outside a run."""

from pathlib import Path
from typing import Annotated, Any, Literal

import orjson
from typer import Argument, Exit, Option

import arc_schema
from arc_common.errors import BadInput
from arc_schema.cli import options as o

ModelFile = Annotated[Path, Argument(metavar="MODEL.py", help="A world model, ours or Schema's.")]
History = Annotated[str, Argument(metavar="HISTORY", help="A recording, or RUN:GAME.")]


def backtest(
    model: ModelFile,
    history: History,
    as_json: o.AsJson = False,
    unconfined: o.Unconfined = False,
    seconds: Annotated[
        float | None,
        Option(
            metavar="S",
            help="The time limit: for each step, and for the whole backtest "
            "on top of 0.05 s a step.",
        ),
    ] = None,
    unseen: Annotated[
        int | None,
        Option(metavar="N", help="Also compare with a local game on N transitions never played."),
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Chooses the unseen transitions.")] = 0,
    games_dir: o.GamesDir = None,
) -> None:
    """Test a world model against a history. Exits with 1 unless it is certified."""
    from arc_agent.text import backtests
    from arc_agent.text.code import code_error
    from arc_schema.cli.unseen import unseen_text
    from arc_schema.unseen import UnseenBacktest
    from arc_schema.world_models import backtest_on, read_history

    episode = read_history(history)
    if unseen is None:
        report = backtest_on(model, episode, unconfined, seconds)
    else:
        report = arc_schema.backtest(
            model,
            history,
            unconfined=unconfined,
            seconds=seconds,
            unseen=unseen,
            seed=seed,
            games_dir=games_dir,
        )
    if not report.loaded and report.errors[0].step is None:
        raise BadInput(f"{model} does not load. {code_error(report.errors[0])}")
    if as_json:
        causes = {mismatch.step: mismatch.causes for mismatch in report.mismatches}
        misses = [{"step": step, "causes": causes.get(step)} for step in report.wrong]
        _print_json(report.model_dump(mode="json", exclude={"wrong"}) | {"mismatches": misses})
    else:
        print(backtests.backtest(episode, report))
        if unseen and isinstance(report, UnseenBacktest):
            print(unseen_text(report.unseen, unseen))
    raise Exit(0 if report.certified else 1)


def plan(
    model: ModelFile,
    history: History,
    at: Annotated[
        int | None, Option(metavar="STEP", help="Actions already played. By default all.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", help="By default one a core.")] = None,
    no_heuristic: Annotated[bool, Option("--no-heuristic", help="Breadth-first.")] = False,
    seconds: Annotated[float, Option(metavar="S", help="The search's budget.")] = 300,
    goal: Annotated[str | None, Option(help="A Python expression over `state`.")] = None,
    method: Annotated[Literal["auto", "bfs", "astar", "greedy", "novelty"], Option()] = "auto",
    as_json: o.AsJson = False,
    unconfined: o.Unconfined = False,
) -> None:
    """Search a world model from a step of a history. Exits with 1 unless a plan is found."""
    from arc_agent.text import searches
    from arc_agent.text.code import code_error

    report = arc_schema.plan(
        model,
        history,
        at=at,
        workers=workers,
        heuristic=not no_heuristic,
        seconds=seconds,
        goal=goal,
        method=method,
        unconfined=unconfined,
    )
    if report.outcome == "error":
        raise BadInput(f"{model} cannot be searched. {code_error(report.errors[0])}")
    if as_json:
        untested_step = report.untested and report.untested.step
        _print_json(report.model_dump(mode="json") | {"untested_step": untested_step})
    else:
        print(searches.search(report))
    raise Exit(0 if report.outcome == "found" else 1)


def _print_json(result: dict[str, Any]) -> None:
    print(orjson.dumps(result, option=orjson.OPT_INDENT_2).decode())
