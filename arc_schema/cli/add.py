"""The `add` command."""

import arc_schema
from arc_common.terminal import printable
from arc_schema.cli import options as o


def add(run: o.RunFolder, game: o.Game, model: o.Model = None) -> None:
    """Add a game to a live run."""
    print(printable(arc_schema.add(run, game, model)))
