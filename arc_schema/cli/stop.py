"""The `stop` command."""

from typing import Annotated

from typer import Argument

import arc_schema
from arc_common.terminal import printable
from arc_schema.cli import options as o


def stop(
    run: o.RunOrExperiment,
    game: Annotated[str | None, Argument(metavar="[GAME]", help="By default, all.")] = None,
) -> None:
    """Stop a live run or experiment, or one game of a run. A resume goes on with it."""
    print(printable(arc_schema.stop(run, game)))
