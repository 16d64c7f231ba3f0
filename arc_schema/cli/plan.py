"""The `plan` command."""

from typing import Annotated, Literal

from typer import Exit, Option

import arc_schema
from arc_common.errors import BadInput
from arc_common.terminal import printable
from arc_schema.cli import options as o
from arc_schema.cli.printing import print_json


def plan(
    model: o.ModelFile,
    history: o.History,
    at: Annotated[
        int | None, Option(metavar="STEP", help="Actions already played. By default all.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", help="By default one a core.")] = None,
    no_heuristic: Annotated[bool, Option("--no-heuristic", help="Breadth-first.")] = False,
    seconds: Annotated[float, Option(metavar="S", help="The search's budget.")] = 300,
    goal: Annotated[str | None, Option(help="A Python expression over `state`.")] = None,
    subgoal: Annotated[
        list[str] | None, Option(help="An expression to make true first. Repeat it, in order.")
    ] = None,
    movable: Annotated[
        list[str] | None,
        Option(metavar="PART", help="A letter, or a part of the state, that may move. Repeat it."),
    ] = None,
    method: Annotated[Literal["auto", "bfs", "astar", "greedy", "novelty"], Option()] = "auto",
    as_json: o.AsJson = False,
    unconfined: o.Unconfined = False,
) -> None:
    """Search a world model from a step of a history. Exits with 1 unless a plan is found."""
    from arc_agent.text import searches
    from arc_agent.text.code import code_error
    from arc_schema.analysis.world_models import read_history

    report = arc_schema.plan(
        model,
        history,
        at=at,
        workers=workers,
        heuristic=not no_heuristic,
        seconds=seconds,
        goal=goal,
        subgoals=subgoal or (),
        movable=movable or (),
        method=method,
        unconfined=unconfined,
    )
    if report.outcome == "error":
        raise BadInput(f"{model} cannot be searched. {code_error(report.errors[0])}")
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        print(printable(searches.search(report, world=read_history(history).world)))
    raise Exit(0 if report.outcome == "found" else 1)
