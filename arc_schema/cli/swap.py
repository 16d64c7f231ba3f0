"""The `swap` command."""

from typing import Annotated

from typer import Option

import arc_schema
from arc_common.terminal import printable
from arc_schema.cli import options as o


def swap(
    run: o.RunFolder,
    game: o.Game,
    model: Annotated[str, Option("-m", "--model", metavar="MODEL", help="As for run.")],
) -> None:
    """Hand a live game to another player, at its next deliberation."""
    print(printable(arc_schema.swap(run, game, model)))
