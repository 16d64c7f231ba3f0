"""Arguments that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, cast, get_args

from typer import Argument, Option

from arc_schema.runs.options import definitions, spelled_out


def with_flags[Command: Callable[..., None]](command: Command) -> Command:
    """Give a command one flag for each of its `**options`."""
    cast(Any, command).__signature__ = spelled_out(command, _annotation)
    return command


def _annotation(name: str, kind: Any) -> Any:
    read_as = bool if kind is bool else get_args(kind)[-2] | None
    return Annotated[read_as, _option(name)]


def _option(name: str) -> Any:
    _, flag = definitions()[name]
    return Option(f"--{name.replace('_', '-')}", *flag.names, metavar=flag.metavar, help=flag.help)


RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
ConfigFile = Annotated[
    str | None, Option("-c", "--config", metavar="CONFIG", help="A TOML file, or a preset's name.")
]
Model = Annotated[str | None, _option("model")]
GamesDir = Annotated[Path | None, _option("games_dir")]
Unconfined = Annotated[bool, _option("unconfined")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
BaselinesFile = Annotated[
    Path | None,
    Option(
        "--baselines",
        metavar="FILE",
        help="Actions per level: JSON by game id, or CSV with game_id, level1, level2 and so on.",
    ),
]
GamesFolder = Annotated[
    Path | None,
    Option(
        "--games-dir",
        metavar="DIR",
        help="The games, for their baselines and to play files that hold only actions.",
    ),
]
RunOrExperiment = Annotated[Path, Argument(metavar="RUN", help="A run's or experiment's folder.")]
Game = Annotated[str, Argument(metavar="GAME", help="An id or its prefix.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL.py", help="A world model, ours or Schema's.")]
History = Annotated[str, Argument(metavar="HISTORY", help="A recording, or RUN:GAME.")]
RuleSet = Annotated[
    Literal["current", "launch"], Option(help="launch caps a level at 1.0, not 1.15.")
]
