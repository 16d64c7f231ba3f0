"""Lists of actions to play back: run files, recordings, or a folder of them."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_json
from arc_common.json_lines import read_lines
from arc_games.sources import as_id
from arc_schema.formats.recordings import read_recorded_actions
from events.actions import Action
from events.values import ActionList
from events.worlds import ARC, World

_ENDINGS = (".json", ".jsonl")
_TRACE_NAMES = ("events.jsonl", "events.jsonl.gz")


class _RunFile(BaseModel):
    game_id: str
    actions: list[Any]


def _action(value: object, world: World) -> Action:
    """People write an action as 1, "ACTION1", "left", [6, x, y], ["ACTION6", x, y] or "6:x,y"."""
    parts = value if isinstance(value, list) and value else [value]
    whole = [int(part) if isinstance(part, float) and part.is_integer() else part for part in parts]
    name, *position = map(str, whole)
    # The toolkit prints an action with the name of its class.
    name = re.sub(r"(?i)^GameAction\.", "", name)
    return world.read(f"{name}:{','.join(position)}" if position else name)


def _ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_run_file(path: Path) -> bool:
    """JSON Lines are often saved as .json too; their first line tells them apart."""
    if _ending(path) != ".json":
        return False
    try:
        _, first = next(read_lines(path), (0, {}))
    except BadInput:
        return True
    return first.keys().isdisjoint(("data", "action_input", "kind", "event"))


def files_in(folder: Path) -> list[Path]:
    """Beside a trace, Schema releases a `run.json` and other files, which hold no play."""
    files = sorted(
        file
        for file in folder.rglob("*")
        if _ending(file) in _ENDINGS and not file.name.startswith(".")
    )
    traces = {
        file.parent: file
        for file in files
        if file.name in _TRACE_NAMES and file.with_name("run.json").is_file()
    }
    return [
        file for file in files if all(traces.get(parent, file) == file for parent in file.parents)
    ]


def read_action_list(path: Path, world: World = ARC) -> ActionList:
    return _in_world(path, _written(path), world)


def read_action_lists(
    path: Path, worlds: Callable[[Sequence[str]], Mapping[str, World]] | None = None
) -> dict[str, ActionList]:
    """By game id. `worlds` gives the world of each game that exists. By default it is ARC's."""
    files = files_in(path) if path.is_dir() else [path]
    if not files:
        raise BadInput(f"{path}: no .json or .jsonl file to play back")
    found: dict[str, tuple[Path, _RunFile]] = {}
    for file in files:
        written = _written(file)
        if (first := found.setdefault(written.game_id, (file, written))[0]) != file:
            raise BadInput(f"{first} and {file} both play {written.game_id}")
    known = worlds(list(found)) if worlds else dict.fromkeys(found, ARC)
    # A game that does not exist is refused only if it is chosen.
    return {
        name: _in_world(*found[name], known[name])
        if name in known
        else ActionList(game_id=name, actions=())
        for name in found
    }


def _written(path: Path) -> _RunFile:
    if not is_run_file(path):
        game_id, actions = read_recorded_actions(path)
        return _RunFile(game_id=game_id, actions=list(map(str, actions)))
    try:
        written = _RunFile.model_validate(read_json(path))
    except ValidationError as error:
        raise BadInput(f"{path}: not a run file: {explain(error)}") from None
    return written.model_copy(update={"game_id": as_id(written.game_id)})


def _in_world(path: Path, written: _RunFile, world: World) -> ActionList:
    actions: list[Action] = []
    try:
        for value in written.actions:
            actions.append(_action(value, world))
    except ValueError as error:
        raise BadInput(f"{path}: not a run file: actions.{len(actions)}: {error}") from None
    return ActionList(game_id=written.game_id, actions=tuple(actions))
