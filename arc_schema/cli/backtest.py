"""The `backtest` command."""

from typing import Annotated

from typer import Exit, Option

import arc_schema
from arc_common.errors import BadInput
from arc_common.terminal import printable
from arc_schema.cli import options as o
from arc_schema.cli.printing import print_json


def backtest(
    model: o.ModelFile,
    history: o.History,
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
    from arc_schema.analysis.unseen import UnseenBacktest
    from arc_schema.analysis.world_models import backtest_on, read_history
    from arc_schema.cli.unseen import unseen_text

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
        fields = report.model_dump(mode="json", exclude={"wrong"})
        print_json(fields | {"untested": report.untested, "mismatches": misses})
    else:
        print(printable(backtests.backtest(episode, report)))
        if unseen and isinstance(report, UnseenBacktest):
            print(printable(unseen_text(report.unseen, unseen, episode.world)))
    raise Exit(0 if report.certified else 1)
