"""The `generate` command."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count as counter
from pathlib import Path
from typing import Annotated

from typer import Option


def generate(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="A new or empty folder.")],
    count: Annotated[int, Option(metavar="N", help="How many games to write.")] = 10,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same games.")] = 0,
    tier: Annotated[str, Option(metavar="easy|medium|hard", help="How hard they are.")] = "medium",
) -> None:
    """Write new games, composed from rules, each with a shortest solution."""
    from arc_games.generator import generating

    with _progress(count) as advance:
        games = generating.generate(
            output, count=count, seed=seed, tier=tier, on_game=lambda game: advance(game.game_id)
        )
    levels = sum(len(game.baselines) for game in games)
    print(f"Wrote {count} {tier} game{'s' * (count > 1)} with {levels} levels to {output}.")
    print(f"Play with: arc-schema run --games-dir {shlex.quote(str(output))}")


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str], None]]:
    """A bar on a terminal, and otherwise one line for each game."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    if not sys.stderr.isatty():
        done = counter(1)
        yield lambda name: print(f"{next(done)}/{total} {name}", file=sys.stderr, flush=True)
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Generating", total=total)
        yield lambda name: bar.advance(task)
