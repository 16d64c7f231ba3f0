"""The options of a run. The commands' flags and the API's keywords are both made from these."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import reduce, wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict, cast, get_args, get_type_hints

from configs.schema import Mode

Place = str | Path


class Flag(NamedTuple):
    """`key` is the config key that the option sets, and `convert` makes that key's value."""

    key: str | None
    metavar: str | None
    help: str
    names: tuple[str, ...] = ()
    convert: Callable[[Any], Any] = lambda value: value


def _names(games: Sequence[str] | str) -> list[str]:
    if isinstance(games, str):
        return [name.strip() for name in games.split(",") if name.strip()] or [games]
    return list(games)


def _seeds(seeds: Sequence[int] | str) -> list[int] | list[str]:
    return _names(seeds) if isinstance(seeds, str) else list(seeds)


_PLAYERS = (
    "builtin, external, claude-code, codex, anthropic:ID, openai:ID, compatible:ID, playback:PATH, "
    "plugin:MODULE:CLASS, agent:MODULE:CLASS, or a profile's name."
)
_MODES = "normal downloads the public games; online and competition play on ARC's service."
_LAYOUT = "Games in the toolkit's environment_files layout, or the environment's own files."
_WORLDS = "gymnasium, pushworld, mazebench, or MODULE:CLASS for games of your own."
_UNCONFINED = "Run a model's code with your own rights, in no sandbox."
_PER_GAME = "For each game. It is 100 unless --max-cost is given."
_CLUSTER = "A Ray cluster's HOST:PORT, or local for none."


# Where an option takes several types, the command line reads it as the last of them.
class _FolderOption(TypedDict, total=False):
    games_dir: Annotated[Place | None, Flag("games_dir", "DIR", _LAYOUT, convert=str)]


class SourceOptions(_FolderOption, total=False):
    """Where the games come from."""

    mode: Annotated[Mode | None, Flag("mode", None, _MODES)]
    environment: Annotated[str | None, Flag("environment", "NAME", _WORLDS)]


class ResumeOptions(_FolderOption, total=False):
    """What can also be changed at a resume or a fork."""

    model: Annotated[str | None, Flag("model", "MODEL", _PLAYERS, ("-m",))]
    max_actions: Annotated[int | None, Flag("limits.max_actions", "N", "For each game.")]
    max_cost: Annotated[float | None, Flag("limits.max_cost", "USD", "For all games together.")]
    max_cost_per_game: Annotated[float | None, Flag("limits.max_cost_per_game", "USD", _PER_GAME)]
    deadline: Annotated[float | None, Flag("limits.deadline", "SECONDS", "For the whole command.")]
    ray_address: Annotated[str | None, Flag("ray_address", "ADDRESS", _CLUSTER)]
    unconfined: Annotated[bool, Flag("sandbox.unconfined", None, _UNCONFINED)]
    seed: Annotated[int | None, Flag("seed", "N", "Seeds the builtin player and the games.")]


class RunOptions(SourceOptions, ResumeOptions, total=False):
    games: Annotated[
        Sequence[str] | str | None,
        Flag("games", "ID,...", "Ids or prefixes.", ("-g", "--game"), _names),
    ]
    seeds: Annotated[
        Sequence[int] | str | None,
        Flag("seeds", "N,...", "Play each game once for each of these seeds.", convert=_seeds),
    ]


class ExperimentOptions(RunOptions, total=False):
    """Each takes the place of a key at the top level of the experiment's file."""

    trials: Annotated[int | None, Flag(None, "N", "Runs of each arm.")]


def definitions(options: type = ExperimentOptions) -> dict[str, tuple[Any, Flag]]:
    """Return each option's type and flag, by its name."""
    hints = get_type_hints(options, include_extras=True)
    return {name: (hint.__origin__, hint.__metadata__[0]) for name, hint in hints.items()}


def settings_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the config keys that the options set. One that is None or False sets nothing."""
    settings: dict[str, Any] = {}
    for name, (_, flag) in definitions().items():
        if flag.key and (value := options.get(name)) is not None and value is not False:
            *tables, key = flag.key.split(".")
            table = reduce(lambda outer, inner: outer.setdefault(inner, {}), tables, settings)
            table[key] = flag.convert(value)
    return settings


def settings_of_new_run(options: Mapping[str, Any]) -> dict[str, Any]:
    """Whoever names games on this machine means those, whatever mode a file or a variable has."""
    settings = settings_of(options)
    own_games = settings.get("games_dir") or settings.get("environment")
    return {"mode": "offline"} | settings if own_games else settings


def spelled_out(
    function: Callable[..., Any], annotate: Callable[[str, Any], Any]
) -> inspect.Signature:
    """Return a function's signature with one keyword for each of its `**options`."""
    signature = inspect.signature(function)
    *own, options = signature.parameters.values()
    keywords = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if kind is bool else None,
            annotation=annotate(name, kind),
        )
        for name, (kind, _) in definitions(*get_args(options.annotation)).items()
    ]
    return signature.replace(parameters=[*own, *keywords])


def takes_options[**Given, Result](function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Show the options in `help`, and refuse a keyword that is none of them."""
    signature = spelled_out(function, lambda _, kind: kind)

    @wraps(function)
    def call(*arguments: Given.args, **keywords: Given.kwargs) -> Result:
        signature.bind(*arguments, **keywords)
        return function(*arguments, **keywords)

    cast(Any, call).__signature__ = signature
    return call
