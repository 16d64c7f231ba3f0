"""Lists of actions to play back: run files, recordings, or a folder of them."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ValidationError

from arc_common.errors import BadInput, explain
from arc_common.files import read_json
from arc_common.json_lines import read_lines
from arc_schema.formats.recordings import action_id, read_recorded_actions
from events.values import ActionField, ActionList

_ENDINGS = (".json", ".jsonl")
_TRACE_NAMES = ("events.jsonl", "events.jsonl.gz")


def _as_text(value: object) -> object:
    """People write an action as 1, "ACTION1", [6, x, y], ["ACTION6", x, y] or "6:x,y"."""
    if isinstance(value, str):
        name, colon, position = value.replace(" ", "").partition(":")
        return f"{action_id(name)}{colon}{position}"
    parts = value if isinstance(value, list) else [value]
    whole = [int(part) if isinstance(part, float) and part.is_integer() else part for part in parts]
    return [*map(action_id, whole[:1]), *whole[1:]]


class _RunFile(BaseModel):
    game_id: str
    actions: tuple[Annotated[ActionField, BeforeValidator(_as_text)], ...]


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


def read_action_list(path: Path) -> ActionList:
    if not is_run_file(path):
        game_id, actions = read_recorded_actions(path)
        return ActionList(game_id=game_id, actions=tuple(actions))
    try:
        return ActionList(**dict(_RunFile.model_validate(read_json(path))))
    except ValidationError as error:
        raise BadInput(f"{path}: not a run file: {explain(error)}") from None


def read_action_lists(path: Path) -> dict[str, ActionList]:
    """By game id."""
    files = files_in(path) if path.is_dir() else [path]
    if not files:
        raise BadInput(f"{path}: no .json or .jsonl file to play back")
    lists: dict[str, ActionList] = {}
    origins: dict[str, Path] = {}
    for file in files:
        recorded = read_action_list(file)
        if origins.setdefault(recorded.game_id, file) != file:
            raise BadInput(f"{origins[recorded.game_id]} and {file} both play {recorded.game_id}")
        lists[recorded.game_id] = recorded
    return lists
