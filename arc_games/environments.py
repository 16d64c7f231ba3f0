"""Lists and starts the games of an environment: one that comes with arc-schema, or a user's."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_text
from arc_common.plugins import load_plugin
from arc_common.user_code import UserCodeFailed
from arc_games.protocols import Game
from arc_games.sources import GameId, GameSource, digest_of
from events.values import GameInfo

# Each is also an extra of the package. It has a class, and a module that the extra installs.
BUILT_IN = {
    "gymnasium": ("arc_games.gymnasium.environment:Registry", "gymnasium"),
    "pushworld": ("arc_games.pushworld.environment:PuzzleFolder", "yaml"),
    "mazebench": ("arc_games.mazebench:MazeBench", "mazebench_cli"),
}


def require(extra: str, module: str) -> None:
    if not find_spec(module):
        raise BadInput(f'{module} is not installed: run `pip install "arc-schema[{extra}]"`')


def load_environment(name: str) -> Any:
    if name in BUILT_IN:
        path, module = BUILT_IN[name]
        require(name, module)
        return load_plugin(path)
    if name.isidentifier():
        raise BadInput(f"unknown environment {name!r}: use {', '.join(BUILT_IN)} or MODULE:CLASS")
    return load_plugin(name, "games", "start")


def environment_games(name: str, folder: str | None, names: Sequence[str]) -> dict[str, GameSource]:
    environment = load_environment(name)
    try:
        offered = _call(environment.games, folder=_path(folder), names=tuple(names))
        games = TypeAdapter(list[GameInfo]).validate_python(offered)
        ids = TypeAdapter(list[GameId]).validate_python([game.game_id for game in games])
        texts = [getattr(environment, "game_text", lambda _: "")(game_id) for game_id in ids]
    except BadInput:
        raise
    except ValidationError as error:
        raise BadInput(f"{name}: games(): {explain(error)}") from None
    except (Exception, SystemExit) as error:
        raise BadInput(f"{name}: games() failed: {UserCodeFailed.of(error)}") from None
    if not games:
        raise BadInput(f"{name}: games() is empty")
    if twice := [game_id for game_id, count in Counter(ids).items() if count > 1]:
        raise BadInput(f"{name}: games() has two games with the id {twice[0]}")
    # An environment whose games are in other files can give each a digest of its own.
    file = Path(getattr(inspect.getmodule(type(environment)), "__file__", None) or "")
    code = read_text(file) if file.suffix == ".py" else ""
    sources = {}
    for game, text in zip(games, texts, strict=True):
        digest = game.digest or (code + text and digest_of(code + text))
        info = game.model_copy(update={"digest": digest})
        sources[game.game_id] = GameSource(info, code=text, plugin=name, folder=folder)
    return sources


def start_game(name: str, source: GameSource) -> Game:
    start, info = load_environment(name).start, source.info
    # A seed of the game's own is what the user asked for, so it also takes the place of a default.
    takes_seed = info.seed is not None and "seed" in inspect.signature(start).parameters
    given = {"seed": info.seed} if takes_seed else {}
    offers = {"seed": source.seed_in_force, "folder": _path(source.folder), "text": source.code}
    game: Game = _call(partial(start, info.base_id, **given), **offers)
    return game


def _call(method: Callable[..., Any], **offers: object) -> Any:
    """A parameter that has a default is the method's own affair, whatever its name."""
    parameters = inspect.signature(method).parameters.values()
    needed = {each.name for each in parameters if each.default is each.empty}
    return method(**{name: value for name, value in offers.items() if name in needed})


def _path(folder: str | None) -> Path | None:
    return Path(folder) if folder else None
