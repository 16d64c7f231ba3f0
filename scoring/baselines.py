"""A file of baselines: {"game id": [actions per level]}."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_json
from events.values import GameInfo

Baselines = Mapping[str, tuple[int, ...]]


def read_baselines(path: Path) -> Baselines:
    try:
        return TypeAdapter(dict[str, tuple[int, ...]]).validate_python(read_json(path))
    except ValidationError as error:
        raise BadInput(f"{path}: not a file of baselines: {explain(error)}") from None


def with_baselines(game: GameInfo, baselines: Baselines) -> GameInfo:
    """An id without a version matches any version; two different versions never match."""
    name = game.game_id.partition("-")[0]
    versions = [key for key in baselines if key.partition("-")[0] == name]
    keys = [game.game_id, name, *(versions if game.game_id == name and len(versions) == 1 else [])]
    for key in keys:
        if key in baselines:
            return game.model_copy(update={"baselines": baselines[key], "baseline_kind": "human"})
    return game
