"""Gymnasium's registry. Each suitable environment in it is a game."""

import importlib
import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout, suppress
from importlib.util import find_spec
from pathlib import Path

import gymnasium

from arc_common.errors import BadInput
from arc_common.files import read_text
from arc_common.user_code import UserCodeFailed
from arc_games.environments import require
from arc_games.gymnasium.game import GymnasiumGame, Unsuitable
from arc_games.observations import Observer
from arc_games.sources import as_id, digest_of
from events.actions import RESET
from events.run import begins_with, match_game
from events.values import GameInfo


class Registry:
    """`module:Name-v0` imports the module that registers it, as it does in `gymnasium.make`."""

    def __init__(self) -> None:
        if find_spec("minigrid"):
            importlib.import_module("minigrid")

    def games(self, names: Sequence[str]) -> list[GameInfo]:
        if names:
            return [
                _described(game_id, tried=True) for game_id in dict.fromkeys(map(_named, names))
            ]
        games = []
        for game_id in _registered(""):
            with suppress(BadInput):
                games.append(_described(game_id, tried=False))
        return games

    def start(self, game_id: str, seed: int) -> GymnasiumGame:
        return GymnasiumGame(_registered(game_id)[game_id], seed)


def _registered(name: str) -> dict[str, str]:
    """Return the registry's names by game id. Each id begins with `name`'s module, if any."""
    found = {as_id(known): known for known in gymnasium.registry}
    module = name.rpartition(".")[0]
    if not module or name in found:
        return found
    try:
        importlib.import_module(module)
    except Exception as error:
        raise BadInput(f"cannot import {module} for {name}: {UserCodeFailed.of(error)}") from None
    return {f"{module}.{as_id(known)}": known for known in gymnasium.registry}


def _named(name: str) -> str:
    if begins_with(name, "MiniGrid") or begins_with(name, "BabyAI"):
        require("gymnasium", "minigrid")
    registered = _registered(name)
    if not any(begins_with(game_id, name) for game_id in registered):
        # Gymnasium's own error names the nearest environment, or the version that replaced it.
        try:
            gymnasium.spec(name.rpartition(".")[2])
        except gymnasium.error.Error as error:
            raise BadInput(f"unknown game {name!r}: {error}") from None
    return match_game(name, registered)


def _described(game_id: str, tried: bool) -> GameInfo:
    """A game that is `tried` has shown its first observation."""
    name = _registered(game_id)[game_id]
    try:
        with _quietly(), closing(GymnasiumGame(name, seed=0)) as game:
            world = game.world()
            if tried:
                Observer(world).observed(0, RESET, game.opening())
    except (Unsuitable, ValueError, gymnasium.error.Error) as reason:
        raise BadInput(f"{name} cannot be played: {reason}") from None
    except Exception as error:
        raise BadInput(f"{name} cannot be played: {UserCodeFailed.of(error)}") from None
    return GameInfo(game_id=game_id, title=name, digest=_digest(name, game.module), world=world)


def _digest(name: str, module: str) -> str:
    """It is a package's version, by which a user can put it back, or else a hash of the code."""
    package = module.partition(".")[0]
    if package in ("gymnasium", "minigrid"):
        return f"{package}=={sys.modules[package].__version__}"
    spec = gymnasium.spec(name)
    file = getattr(sys.modules[module], "__file__", None) or ""
    code = read_text(Path(file)) if file.endswith(".py") else ""
    return digest_of(f"{spec.max_episode_steps}\n{code}")


@contextmanager
def _quietly() -> Iterator[None]:
    """BabyAI prints as it lays out a level, and that is no part of a command's output."""
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield
