"""Settles and checks a run's games and models. What is refused here has cost nothing."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import structlog
from pydantic import SecretStr

from actors.deliberator.casting import PLAYBACK, Cast, anchored, writes_untrusted_code
from actors.supervisor import Setup
from arc_common.errors import BadInput
from arc_games.catalogue import GameSource, latest_versions, local_games
from arc_games.download import download
from arc_games.service.listing import listed_games, remote_games
from configs.loading import amend, secret
from configs.schema import Config
from events.run import match_game
from events.values import GameInfo
from worldmodel.sandbox.confinement import obstacle

DOWNLOADS = "environment_files"


def anchor(config: Config) -> Config:
    """With its paths made absolute."""
    folder = config.games_dir or (DOWNLOADS if config.mode == "normal" else None)
    return amend(
        config,
        {
            "games_dir": folder and str(Path(folder).expanduser().absolute()),
            "model": anchored(config.model),
            "game_models": {game: anchored(model) for game, model in config.game_models.items()},
        },
    )


def offered_games(config: Config) -> tuple[dict[str, GameInfo], dict[str, GameSource]]:
    """By id. Remote games have no source."""
    if config.remote:
        return asyncio.run(remote_games(config, service_key())), {}
    if config.mode == "normal":
        key = service_key() if secret("ARC_API_KEY") else None
        download(Path(config.games_dir or DOWNLOADS), config.service.base_url, key, config.games)
    sources = local_games(config.games_dir, config.environment)
    return {game_id: source.info for game_id, source in sources.items()}, sources


def service_key() -> SecretStr:
    key = secret("ARC_API_KEY")
    if not key:
        raise BadInput("online and competition modes need ARC_API_KEY, in the environment or .env")
    if not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
        raise BadInput("ARC_API_KEY holds a character that no key has")
    return key


def new_run(config: Config, folder: Path) -> Setup:
    config, cast = anchor(config), Cast()
    cast.add(config, [config.model] if config.model.startswith(PLAYBACK) else [])
    offered, sources = offered_games(config)
    games = [offered[game_id] for game_id in _chosen(config, list(offered), cast)]
    for prefix in config.game_models:
        if not config.games and not any(game_id.startswith(prefix) for game_id in offered):
            raise BadInput(f"game_models: no game begins with {prefix!r}")
    models = {game.game_id: config.model_for(game.game_id) for game in games}
    return _cast(config, folder, cast, games, sources, models)


def continued_run(
    config: Config, folder: Path, games: Sequence[GameInfo], models: dict[str, str]
) -> Setup:
    """`models` says who is to play each game that will move."""
    config = anchor(config)
    if config.remote:
        # With a bad key or no service, an action in doubt could only be given up as unknown.
        asyncio.run(listed_games(config, service_key()))
    sources = {} if config.remote else local_games(config.games_dir, config.environment)
    for game in games:
        if not config.remote and game.game_id not in sources:
            where = config.environment or config.games_dir or "the bundled games"
            raise BadInput(f"{game.game_id} is not in {where}: give --games-dir")
    return _cast(config, folder, Cast(), games, sources, models)


def _chosen(config: Config, offered: list[str], cast: Cast) -> list[str]:
    current = offered if config.environment else latest_versions(offered)
    scripts = cast.playbacks.get(config.model, {})
    recorded = [game_id for game_id in scripts if game_id in offered]
    names = config.games or scripts or current
    return list(dict.fromkeys(_named(name, recorded, current, offered) for name in names))


def _named(name: str, *choices: Collection[str]) -> str:
    """From the first of the choices that has a game by this name."""
    if name in choices[-1]:
        return name
    likely = (ids for ids in choices if any(game_id.startswith(name) for game_id in ids))
    return match_game(name, next(likely, choices[-1]))


def _cast(
    config: Config,
    folder: Path,
    cast: Cast,
    games: Sequence[GameInfo],
    sources: dict[str, GameSource],
    models: dict[str, str],
) -> Setup:
    everyone = list(dict.fromkeys([*models.values(), *config.reserves]))
    if config.escalation.model and config.escalation.model.startswith(PLAYBACK):
        raise BadInput("escalation.model: a recording cannot take over a game")
    config = with_confinement_settled(config, everyone)
    cast.add(config, everyone)
    for game_id, model in models.items():
        if model in cast.playbacks and not cast.script(model, game_id):
            raise BadInput(f"{model} has no file for {game_id}")
    return Setup(config, folder, cast, games, sources, service_key() if config.remote else None)


def with_confinement_settled(config: Config, models: Iterable[str]) -> Config:
    reason = obstacle()
    if config.sandbox.unconfined or reason is None:
        return config
    if any(map(writes_untrusted_code, models)):
        raise BadInput(
            f"a model's code cannot be confined here, as {reason}. To run it anyway, with your "
            "own rights, give --unconfined"
        )
    structlog.get_logger().warning(f"no sandbox, as {reason}; only builtin's own code will run")
    return amend(config, {"sandbox": {"unconfined": True}})
