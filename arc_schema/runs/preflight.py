"""Settles and checks a run's games and players. What is refused here has cost nothing."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import structlog
from pydantic import SecretStr

from arc_agent.players.choice import choose_player, with_absolute_path
from arc_agent.players.protocol import Player
from arc_common.errors import BadInput
from arc_games.arc.download import download
from arc_games.arc.service.listing import listed_games, remote_games
from arc_games.catalogue import GameSource, latest_versions, local_games, seeded
from arc_games.sources import as_id
from arc_schema.formats.action_lists import read_action_lists
from arc_schema.runs.changed_games import refuse_changed_games
from configs.loading import amend, secret
from configs.schema import Config
from events.run import begins_with, match_game, without_version
from events.values import GameInfo
from events.worlds import ARC, World, split_seed
from worldmodel.sandbox.confinement import obstacle

DOWNLOADS = "environment_files"


@dataclass(frozen=True)
class Setup:
    """All that is settled and checked before the first event. `players` goes by name."""

    config: Config
    folder: Path
    players: dict[str, Player]
    games: Sequence[GameInfo]
    sources: dict[str, GameSource]
    service_key: SecretStr | None = None

    def players_for(self, game_id: str, present: str) -> dict[str, Player]:
        """Return fresh copies of an episode's first player, and of all that may take over."""
        return {
            name: player.for_game(game_id) or player
            for name, player in self.players.items()
            if name == present or player.can_take_over
        }


class Selection(NamedTuple):
    """The games that a config chooses. Its default player is made, and is not yet checked."""

    config: Config
    games: Sequence[GameInfo]
    sources: dict[str, GameSource]
    default: Player


def with_absolute_paths(config: Config) -> Config:
    folder = config.games_dir or (DOWNLOADS if config.mode == "normal" else None)
    return amend(
        config,
        {
            "games_dir": folder and str(Path(folder).expanduser().absolute()),
            "model": with_absolute_path(config.model),
            "game_models": {
                game: with_absolute_path(model) for game, model in config.game_models.items()
            },
        },
    )


def offered_games(
    config: Config, names: Sequence[str] = ()
) -> tuple[dict[str, GameInfo], dict[str, GameSource]]:
    """Return the games and their sources, by id. A game on the ARC service has no source.

    `names` are asked for where the config names no games.
    """
    if config.remote:
        return asyncio.run(remote_games(config, service_key())), {}
    if config.mode == "normal":
        key = service_key() if secret("ARC_API_KEY") else None
        bare = [split_seed(name)[0] for name in config.games]
        download(Path(config.games_dir or DOWNLOADS), config.service.base_url, key, bare)
    sources = local_games(config.games_dir, config.environment, config.games or names)
    return {game_id: source.info for game_id, source in sources.items()}, sources


def service_key() -> SecretStr:
    key = secret("ARC_API_KEY")
    if not key:
        raise BadInput("online and competition modes need ARC_API_KEY, in the environment or .env")
    if not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
        raise BadInput("ARC_API_KEY holds a character that no key has")
    return key


def player_named(name: str, config: Config) -> Player:
    return choose_player(name, config, partial(read_action_lists, worlds=partial(_worlds, config)))


def _worlds(config: Config, names: Sequence[str]) -> dict[str, World]:
    """Return the worlds of the games that files of actions name, with or without a version."""
    if not config.environment:
        return dict.fromkeys(names, ARC)
    games = local_games(config.games_dir, config.environment, names)
    known = {without_version(game_id): source.info.world for game_id, source in games.items()}
    known |= {game_id: source.info.world for game_id, source in games.items()}
    return {name: known[bare] for name in names if (bare := split_seed(name)[0]) in known}


def new_run(config: Config, folder: Path) -> Setup:
    return checked(select_games(config), folder)


def select_games(config: Config) -> Selection:
    config = with_absolute_paths(config)
    default = player_named(config.model, config)
    if config.environment == "gymnasium" and not (config.games or default.own_games()):
        raise BadInput(
            "name Gymnasium's games with -g; `arc-schema games --environment gymnasium` lists them"
        )
    offered, sources = offered_games(config, default.own_games())
    unseeded = [game_id for game_id, game in offered.items() if game.base_id == game_id]
    games = []
    for game_id, seed in _chosen(config, unseeded or list(offered), default.own_games()):
        if seed is None:
            games.append(offered[game_id])
        elif config.remote:
            raise BadInput("the ARC service takes no seed, so seeds need local games")
        else:
            source = seeded(sources[game_id], seed)
            sources[source.info.game_id] = source
            games.append(source.info)
    known = [*offered, *sources]
    for prefix in config.game_models:
        if not config.games and not any(begins_with(game_id, prefix) for game_id in known):
            raise BadInput(f"game_models: no game begins with {prefix!r}")
    return Selection(config, games, sources, default)


def checked(selection: Selection, folder: Path) -> Setup:
    config, games, sources, default = selection
    assigned = [(game.game_id, config.model_for(game.game_id)) for game in games]
    return _setup(config, folder, games, sources, assigned, {config.model: default})


def continued_run(
    config: Config, folder: Path, games: Sequence[GameInfo], assigned: Sequence[tuple[str, str]]
) -> Setup:
    """`assigned` has a game's id and a player's name for each episode that will be played."""
    config = with_absolute_paths(config)
    if config.remote:
        # With a bad key or no service, an action in doubt could only be given up as unknown.
        asyncio.run(listed_games(config, service_key()))
    wanted = [game.game_id for game in games]
    sources = {} if config.remote else local_games(config.games_dir, config.environment, wanted)
    for game in games:
        if not config.remote and game.game_id not in sources:
            where = config.games_dir or config.environment or "the bundled games"
            raise BadInput(f"{game.game_id} is not in {where}: give --games-dir")
    refuse_changed_games(games, sources)
    return _setup(config, folder, games, sources, assigned, {})


def _chosen(config: Config, offered: list[str], own: Sequence[str]) -> list[tuple[str, int | None]]:
    """Return each game's id and seed. A name that ends in a seed is played with that one alone."""
    current = offered if config.environment else latest_versions(offered)
    recorded = [bare for name in own if (bare := split_seed(name)[0]) in offered]
    chosen: list[tuple[str, int | None]] = []
    for name in config.games or own or current:
        bare, seed = (name, None) if name in offered else split_seed(as_id(name))
        game_id = _named(bare, recorded, current, offered)
        chosen += [(game_id, each) for each in (config.seeds if seed is None else ()) or [seed]]
    return list(dict.fromkeys(chosen))


def _named(name: str, *choices: Collection[str]) -> str:
    """Find the game in the first of the choices that has one by this name."""
    if name in choices[-1]:
        return name
    likely = (ids for ids in choices if any(begins_with(game_id, name) for game_id in ids))
    return match_game(name, next(likely, choices[-1]))


def _setup(
    config: Config,
    folder: Path,
    games: Sequence[GameInfo],
    sources: dict[str, GameSource],
    assigned: Sequence[tuple[str, str]],
    made: dict[str, Player],
) -> Setup:
    config, players = checked_players(config, assigned, made)
    return Setup(config, folder, players, games, sources, service_key() if config.remote else None)


def checked_players(
    config: Config, assigned: Sequence[tuple[str, str]], made: Mapping[str, Player]
) -> tuple[Config, dict[str, Player]]:
    """Return the players by name, after the config under which their code can be run."""
    names = dict.fromkeys([*(name for _, name in assigned), *config.reserves])
    players = {name: made.get(name) or player_named(name, config) for name in names}
    if (stronger := config.escalation.model) and not players[stronger].can_take_over:
        raise BadInput(f"escalation.model: {stronger} cannot take over a game")
    config = with_confinement_settled(config, any(p.needs_sandbox for p in players.values()))
    for player in players.values():
        player.policy(config)
        player.check(config)
    for game_id, name in assigned:
        if not players[name].for_game(game_id):
            raise BadInput(f"{name} has no file for {game_id}")
    return config, players


def with_confinement_settled(config: Config, needs_sandbox: bool) -> Config:
    reason = obstacle()
    if config.sandbox.unconfined or reason is None:
        return config
    if needs_sandbox:
        raise BadInput(
            f"a model's code cannot be confined here, as {reason}. To run it anyway, with your "
            "own rights, give --unconfined"
        )
    structlog.get_logger().warning(f"no sandbox, as {reason}; no player's code will run")
    return amend(config, {"sandbox": {"unconfined": True}})
