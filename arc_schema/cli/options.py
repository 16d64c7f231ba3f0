"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Model = Annotated[
    str | None,
    Option(
        "-m",
        "--model",
        metavar="MODEL",
        help="builtin, external, claude-code, codex, anthropic:ID, openai:ID, compatible:ID, "
        "playback:PATH, plugin:MODULE:CLASS, or a profile's name.",
    ),
]
ConfigFile = Annotated[
    str | None, Option("-c", "--config", metavar="CONFIG", help="A TOML file, or a preset's name.")
]
Games = Annotated[
    str | None, Option("-g", "--games", "--game", metavar="ID,...", help="Ids or prefixes.")
]
GamesDir = Annotated[
    Path | None, Option(metavar="DIR", help="Games in the toolkit's environment_files layout.")
]
Mode = Annotated[
    Literal["offline", "normal", "online", "competition"] | None,
    Option(help="normal downloads the public games; online and competition play on ARC's service."),
]
MaxActions = Annotated[int | None, Option(metavar="N", help="Per game.")]
MaxCost = Annotated[float | None, Option(metavar="USD", help="For the whole run.")]
Seed = Annotated[int | None, Option(metavar="N", help="Seeds the builtin player's choices.")]
RayAddress = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Ray cluster's HOST:PORT, or local for none.")
]
Unconfined = Annotated[
    bool, Option("--unconfined", help="Run a model's code with your own rights, in no sandbox.")
]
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
