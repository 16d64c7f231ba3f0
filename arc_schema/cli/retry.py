"""The `retry` command."""

from typing import Annotated

from typer import Option

import arc_schema
from arc_common.terminal import printable
from arc_schema.cli import options as o


def retry(
    run: o.RunFolder,
    game: o.Game,
    model: o.Model = None,
    force: Annotated[bool, Option("--force", help="Stop the game first if it is live.")] = False,
) -> None:
    """Begin a new attempt at a game of a live run."""
    print(printable(arc_schema.retry(run, game, model, force=force)))
