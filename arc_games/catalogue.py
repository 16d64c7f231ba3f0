"""Finds the games that can be played on this machine, without importing the toolkit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_json, read_text
from arc_games.environments import environment_games
from arc_games.sources import GameId, as_id, digest_of, leave_out
from arc_games.sources import GameSource as GameSource
from events.run import without_version
from events.values import GameInfo
from events.worlds import split_seed

BUNDLED = Path(__file__).parent / "arc" / "bundled"


class _Metadata(BaseModel):
    game_id: GameId
    title: str | None = None
    class_name: str | None = Field(default=None, pattern=r"^\w*$")
    baseline_actions: tuple[int, ...] | None = None
    baseline_kind: Literal["human", "reference"] = "human"
    date_downloaded: str | None = None


def local_games(
    games_dir: str | None, plugin: str | None = None, wanted: Sequence[str] = ()
) -> dict[str, GameSource]:
    """Return the games by id. Of a game's versions, the latest download comes last.

    A game that cannot be read is left out with a warning, unless one of the names in `wanted`
    asks for it, or there is no other game. An environment may offer only the games in `wanted`.
    An id there that ends in a seed is returned too, as a game of its own.
    """
    parts = [split_seed(as_id(name)) for name in wanted]
    names = list(dict.fromkeys(name for name, _ in parts))
    if plugin:
        games = environment_games(plugin, games_dir, names)
    else:
        games = _toolkit_games(Path(games_dir) if games_dir else BUNDLED, names)
    chosen = [seeded(games[name], seed) for name, seed in parts if name in games]
    return {
        source.info.game_id: source for source in chosen if source.info.seed is not None
    } | games


def seeded(source: GameSource, seed: int | None) -> GameSource:
    return source if seed is None else replace(source, info=source.info.seeded(seed))


def _toolkit_games(folder: Path, names: Sequence[str]) -> dict[str, GameSource]:
    if not folder.is_dir():
        raise BadInput(f"{folder}: no such folder of games")
    found, broken = dict[str, tuple[_Metadata, GameSource]](), {}
    for file in sorted(folder.rglob("metadata.json")):
        try:
            metadata = _read_metadata(file)
            source = _source(metadata, file.parent)
        except BadInput as error:
            # In the toolkit's layout, the folders' names are the id and the version.
            broken["-".join(file.parent.relative_to(folder).parts[-2:])] = error
            continue
        _, first = found.setdefault(metadata.game_id, (metadata, source))
        if first.info != source.info:
            raise BadInput(f"{first.file} and {source.file} are two games with one id: change one")
    order = sorted(
        found, key=lambda name: (without_version(name), found[name][0].date_downloaded or "")
    )
    games = {game_id: found[game_id][1] for game_id in order}
    leave_out(broken, games, names)
    if not games:
        raise BadInput(f"{folder}: no games: expected <id>/<version>/metadata.json")
    return games


def latest_versions(game_ids: list[str]) -> list[str]:
    """Keep the last version of each game. Ids from plug-ins are not compared this way."""
    return list({without_version(game_id): game_id for game_id in game_ids}.values())


def _read_metadata(file: Path) -> _Metadata:
    try:
        return _Metadata.model_validate(read_json(file))
    except ValidationError as error:
        raise BadInput(f"{file}: {explain(error)}") from None


def _source(metadata: _Metadata, folder: Path) -> GameSource:
    stem = metadata.game_id.partition("-")[0]
    class_name = metadata.class_name or stem[0].upper() + stem[1:]
    files = [folder / f"{name}.py" for name in (class_name.lower(), class_name)]
    file = next(filter(Path.is_file, files), files[0])
    code = read_text(file)
    info = GameInfo(
        game_id=metadata.game_id,
        title=metadata.title or "",
        baselines=metadata.baseline_actions or (),
        baseline_kind=metadata.baseline_kind,
        digest=digest_of(code),
    )
    return GameSource(info, class_name, code, file=str(file))
