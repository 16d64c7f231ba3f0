"""Finds the games that can be played on this machine, without importing the toolkit."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import structlog
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_json, read_text
from arc_common.plugins import load_plugin
from arc_common.user_code import UserCodeFailed
from arc_games.protocols import Environment
from events.run import begins_with, without_version
from events.values import GameInfo

BUNDLED = Path(__file__).parent / "arc" / "bundled"
# An id names a stream, a folder and a page.
GameId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]


@dataclass(frozen=True)
class GameSource:
    """All that another machine needs to play a game: its code, or a plug-in's import path."""

    info: GameInfo
    class_name: str = ""
    code: str = ""
    plugin: str | None = None
    file: str = "<game>"
    # It decides the game's random draws.
    seed: int = 0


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
    asks for it, or there is no other game.
    """
    if plugin:
        return _plugin_games(plugin)
    folder = Path(games_dir) if games_dir else BUNDLED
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
    for likely_id, problem in broken.items():
        if not games or any(name not in games and begins_with(likely_id, name) for name in wanted):
            raise problem
        structlog.get_logger().warning(f"{problem}. That game is left out.")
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


def digest_of(code: str) -> str:
    return f"sha256:{sha256(code.encode()).hexdigest()}"


def _plugin_games(path: str) -> dict[str, GameSource]:
    environment: Environment = load_plugin(path, "games", "start")
    try:
        games = TypeAdapter(list[GameInfo]).validate_python(environment.games())
        TypeAdapter(list[GameId]).validate_python([game.game_id for game in games])
    except ValidationError as error:
        raise BadInput(f"{path}: games(): {explain(error)}") from None
    except (Exception, SystemExit) as error:
        raise BadInput(f"{path}: games() failed: {UserCodeFailed.of(error)}") from None
    if not games:
        raise BadInput(f"{path}: games() is empty")
    ids = [game.game_id for game in games]
    if twice := [game_id for game_id in ids if ids.count(game_id) > 1]:
        raise BadInput(f"{path}: games() has two games with the id {twice[0]}")
    # A plug-in whose games are in other files can give each a digest of its own.
    file = Path(getattr(inspect.getmodule(type(environment)), "__file__", None) or "")
    digest = digest_of(read_text(file)) if file.suffix == ".py" else ""
    games = [game.model_copy(update={"digest": game.digest or digest}) for game in games]
    return {game.game_id: GameSource(game, plugin=path) for game in games}
