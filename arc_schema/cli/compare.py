"""The `compare` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arc_common.terminal import printable
from arc_schema.cli.options import AsJson, BaselinesFile, RuleSet


def compare(
    sources: Annotated[
        list[Path],
        Argument(metavar="DIR|RUN...", help="An experiment, or runs of which each is an arm."),
    ],
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            metavar="DIR",
            help="Where to write tables and plots. An experiment's go to DIR/comparison.",
        ),
    ] = None,
    baselines: BaselinesFile = None,
    rules: RuleSet = "current",
    as_json: AsJson = False,
) -> None:
    """Give each arm's score and each pair's difference, with 95% intervals."""
    from arc_schema.reports import comparison
    from arc_schema.reports.comparison_tables import print_comparison

    result = comparison.compare(*sources, output=output, rules=rules, baselines=baselines)
    if as_json:
        print(printable(result.model_dump_json(indent=2)))
    else:
        print_comparison(result)
