"""A file of baselines: JSON by game id, the list of games that the service returns, or a table."""

from collections.abc import Mapping
from pathlib import Path

import orjson
from pydantic import BaseModel, TypeAdapter, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_text
from events.run import without_version
from events.values import GameInfo
from scoring.baseline_tables import parse_table

Baselines = Mapping[str, tuple[int, ...]]


class _Listed(BaseModel):
    game_id: str
    baseline_actions: tuple[int, ...] | None = None


def read_baselines(path: Path) -> Baselines:
    text = read_text(path)
    if not text.lstrip().startswith(("{", "[")):
        return parse_table(text, path)
    try:
        data = orjson.loads(text)
        if isinstance(data, dict) and "game_id" not in data:
            return TypeAdapter(dict[str, tuple[int, ...]]).validate_python(data)
        games = [data] if isinstance(data, dict) else data
        return _of_games(TypeAdapter(list[_Listed]).validate_python(games), path)
    except orjson.JSONDecodeError as error:
        raise BadInput(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
    except ValidationError as error:
        raise BadInput(f"{path}: not a file of baselines: {explain(error)}") from None


def _of_games(games: list[_Listed], path: Path) -> Baselines:
    baselines: dict[str, tuple[int, ...]] = {}
    for game in games:
        levels = game.baseline_actions
        if levels and baselines.setdefault(game.game_id, levels) != levels:
            raise BadInput(f"{path}: {game.game_id} is listed again, with other baselines")
    if not baselines:
        raise BadInput(f"{path}: not a file of baselines: no game in it has baseline_actions")
    return baselines


def with_baselines(game: GameInfo, baselines: Baselines) -> GameInfo:
    """An id without a version matches any version; two different versions never match.

    An id without a seed matches any seed. A file does not say who made its values, so they are
    `given` unless they repeat the game's own.
    """
    name = without_version(game.base_id)
    versions = [key for key in baselines if without_version(key) == name]
    only_version = versions if game.base_id == name and len(versions) == 1 else []
    keys = [game.game_id, game.base_id, name, *only_version]
    given = next((baselines[key] for key in keys if key in baselines), game.baselines)
    if given == game.baselines:
        return game
    return game.model_copy(update={"baselines": given, "baseline_kind": "given"})
