"""The commands that steer a live run from a second terminal."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arc_schema
from arc_schema.cli import options as o

RunOrExperiment = Annotated[Path, Argument(metavar="RUN", help="A run's or experiment's folder.")]
Game = Annotated[str, Argument(metavar="GAME", help="An id or its prefix.")]


def status(run: RunOrExperiment, as_json: o.AsJson = False) -> None:
    """Show each game of a live run or experiment: its player, level, cost and what it is doing."""
    from arc_schema.cells import printable
    from arc_schema.tables import dollars, print_plain

    found = arc_schema.status(run)
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    rows = [
        {
            **({"Run": episode.run} if episode.run else {}),
            "Game": f"{episode.game_id}@{episode.attempt}",
            "Model": "".join(episode.models[-1:])
            + (f" (next: {episode.next_model})" if episode.next_model else ""),
            "Levels": f"{episode.levels_completed}/{episode.levels or '?'}",
            "Actions": f"{episode.actions:,}",
            "Cost": dollars(episode.cost),
            "Phase": f"{episode.phase}: {episode.detail}" if episode.detail else episode.phase,
        }
        for episode in found.episodes
    ]
    rows = [{heading: printable(cell) for heading, cell in row.items()} for row in rows]
    print_plain(rows, numeric=("Levels", "Actions", "Cost"))
    playing = sum(not episode.ending for episode in found.episodes)
    print(f"Live: {playing} of {len(rows)} episodes. Cost so far: {dollars(found.cost)}.")


def swap(
    run: o.RunFolder,
    game: Game,
    model: Annotated[str, Option("-m", "--model", metavar="MODEL", help="As for run.")],
) -> None:
    """Hand a live game to another player, at its next deliberation."""
    print(arc_schema.swap(run, game, model))


def stop(
    run: RunOrExperiment,
    game: Annotated[str | None, Argument(metavar="[GAME]", help="By default, all.")] = None,
) -> None:
    """Stop a live run or experiment, or one game of a run. A resume goes on with it."""
    print(arc_schema.stop(run, game))


def add(run: o.RunFolder, game: Game, model: o.Model = None) -> None:
    """Add a game to a live run."""
    print(arc_schema.add(run, game, model))


def retry(
    run: o.RunFolder,
    game: Game,
    model: o.Model = None,
    force: Annotated[bool, Option("--force", help="Stop the game first if it is live.")] = False,
) -> None:
    """Begin a new attempt at a game of a live run."""
    print(arc_schema.retry(run, game, model, force=force))
