"""A file of baselines: JSON of {"game id": [actions per level]}, or a table with a row a game."""

from collections.abc import Mapping
from pathlib import Path

import orjson
from pydantic import TypeAdapter, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_text
from events.values import GameInfo
from scoring.baseline_tables import parse_table

Baselines = Mapping[str, tuple[int, ...]]


def read_baselines(path: Path) -> Baselines:
    text = read_text(path)
    if not text.lstrip().startswith(("{", "[")):
        return parse_table(text, path)
    try:
        return TypeAdapter(dict[str, tuple[int, ...]]).validate_python(orjson.loads(text))
    except orjson.JSONDecodeError as error:
        raise BadInput(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
    except ValidationError as error:
        raise BadInput(f"{path}: not a file of baselines: {explain(error)}") from None


def with_baselines(game: GameInfo, baselines: Baselines) -> GameInfo:
    """An id without a version matches any version; two different versions never match.

    A file's values are taken to be human, unless they only repeat the game's own.
    """
    name = game.game_id.partition("-")[0]
    versions = [key for key in baselines if key.partition("-")[0] == name]
    keys = [game.game_id, name, *(versions if game.game_id == name and len(versions) == 1 else [])]
    given = next((baselines[key] for key in keys if key in baselines), game.baselines)
    if given == game.baselines:
        return game
    return game.model_copy(update={"baselines": given, "baseline_kind": "human"})
