"""Writes a run in the formats that other programs read."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args

import orjson
import structlog

from arc_common.errors import BadInput, Fault
from arc_common.outputs import staged
from arc_schema.formats.event_lines import event_line
from arc_schema.formats.training_data import write_chats, write_transitions
from arc_schema.reports.finding_runs import find_runs
from events import types as e
from events.actions import RESET_ID
from events.frames import decode_frames
from events.log import Log
from events.run import Run, read_run
from events.worlds import ARC, World
from scoring.grouping import listed
from scoring.notes import NOT_HUMAN, weakest_kind
from scoring.reading import read_for_scoring
from scoring.scorecard import scorecard

Format = Literal["recording", "events", "scorecard", "csv", "parquet", "chat", "transitions"]
_Sources = Sequence[str | Path]
_FOR_TRAINING = {"chat": write_chats, "transitions": write_transitions}


def export(
    run: str | Path | _Sources, format: Format, output: str | Path, *, won_only: bool = False
) -> list[Path]:
    """Return the files written into the folder `output`.

    Tables, chats and transitions may hold several runs. With `won_only`, the last two keep only
    the levels that were won.
    """
    if format not in get_args(Format):
        raise BadInput(f"unknown format {format!r}; there are: {', '.join(get_args(Format))}")
    if won_only and format not in _FOR_TRAINING:
        raise BadInput("only the formats chat and transitions can keep just the levels won")
    sources = [run] if isinstance(run, str | Path) else run
    write = _write_tables if format in ("csv", "parquet") else _write_one_run
    with staged(Path(output)) as scratch:
        baseline_kinds = set[str]()
        if format in _FOR_TRAINING:
            _FOR_TRAINING[format](sources, scratch, won_only)
        else:
            baseline_kinds = write(sources, format, scratch)
        names = sorted(file.name for file in scratch.iterdir())
    if caveat := NOT_HUMAN.get(weakest_kind(baseline_kinds)):
        structlog.get_logger().warning(f"{caveat}.")
    return [Path(output) / name for name in names]


def _write_tables(sources: _Sources, format: Format, folder: Path) -> set[str]:
    """Return the kinds of baseline that the games have."""
    # pandas takes a second to import.
    from arc_schema.reports.dataframes import dataframes

    tables = dataframes(*sources)
    (tables.write_csv if format == "csv" else tables.write_parquet)(folder)
    return set(tables.games["baseline_kind"])


def _write_one_run(sources: _Sources, format: Format, folder: Path) -> set[str]:
    """Return the kinds of baseline that the games have."""
    first, *others = find_runs(sources)
    if others:
        raise BadInput(
            f"the format {format} holds one run, such as {first.folder}; "
            "csv and parquet hold several"
        )
    writers = {
        "recording": _write_recordings,
        "events": _write_events,
        "scorecard": _write_scorecard,
    }
    writers[format](first.folder, folder)
    episodes = read_run(first.folder, ["episode_started"]).episodes.values()
    return {episode.game.baseline_kind for episode in episodes if episode.game.baselines}


def _write_events(run: Path, folder: Path) -> None:
    with Log(run) as log, (folder / "events.jsonl").open("wb") as file:
        file.writelines(map(event_line, log.read()))


def _refuse_other_worlds(path: Path, run: Run, what: str) -> None:
    games = [*run.games, *(episode.game for episode in run.episodes.values())]
    if others := [game.game_id for game in games if not _is_arc(game.world)]:
        raise BadInput(
            f"{path}: {what} is ARC-AGI-3's format, and cannot hold games of another world: "
            f"{listed(others)}. The formats events, transitions, csv and parquet hold any world"
        )


def _is_arc(world: World) -> bool:
    """What the player is told of it may differ between releases."""
    return replace(world, prompt=ARC.prompt) == ARC


def _write_scorecard(path: Path, folder: Path) -> None:
    run = read_for_scoring(path)
    if run.damage:
        raise Fault(run.damage)
    _refuse_other_worlds(path, run, "a scorecard")
    with Log(path) as log:
        guids = {stream: _guid(log, stream) for stream in run.episodes}
        card_id = run.card.card_id if run.card else _stable_id(log, e.RUN_STREAM)
    text = orjson.dumps(scorecard(run, card_id, guids), option=orjson.OPT_INDENT_2)
    (folder / "scorecard.json").write_bytes(text + b"\n")


def _write_recordings(path: Path, folder: Path) -> None:
    run = read_run(path, ("episode_started", "frame_observed", "frame_lost"))
    if run.damage:
        raise Fault(run.damage)
    _refuse_other_worlds(path, run, "a recording")
    played = {stream: episode for stream, episode in run.episodes.items() if episode.timeline}
    if not played:
        raise BadInput(f"{path}: no game has begun, so there is no recording to write")
    with Log(path) as log:
        for number, (stream, episode) in enumerate(played.items(), 1):
            game_id, guid = episode.game.game_id, _guid(log, stream)
            # Ids come from imported files too, so they cannot be trusted as paths.
            name = re.sub(r"[^\w-]", "_", f"{game_id[:80]}-{episode.attempt:03}-{guid[:40]}")
            target = folder / f"{name}.recording.jsonl"
            if target.exists():
                target = folder / f"{name}-{number}.recording.jsonl"
            with target.open("wb") as file:
                for record in log.read(stream=stream, kinds=("frame_observed", "frame_lost")):
                    assert isinstance(record.event, e.Step)
                    file.write(_recording_line(record.event, record.time, game_id, guid))
            if gaps := sum(isinstance(step, e.FrameLost) for step in episode.timeline):
                structlog.get_logger().warning(f"{stream}: {gaps} steps have no frame to write")


def _recording_line(step: e.Step, time: datetime, game_id: str, guid: str) -> bytes:
    action = step.action
    data: dict[str, Any] = {
        "game_id": game_id,
        "state": step.state,
        "levels_completed": step.level,
        "win_levels": step.win_levels,
        "action_input": {
            "id": "RESET" if action.id == RESET_ID else f"ACTION{action.id}",
            "data": {} if action.x is None else {"x": action.x, "y": action.y},
            "reasoning": None,
        },
        "guid": guid,
        "full_reset": step.step == 0,
        "available_actions": step.legal,
    }
    if isinstance(step, e.FrameObserved):
        data["frame"] = decode_frames(step.frames)
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps({"timestamp": time, "data": data}, option=options)


def _guid(log: Log, stream: str) -> str:
    """The service's own, where the play was remote."""
    steps = (record.event for record in log.read(stream=stream, kinds=["frame_observed"]))
    guids = (step.guid for step in steps if isinstance(step, e.FrameObserved) and step.guid)
    return next(guids, None) or _stable_id(log, stream)


def _stable_id(log: Log, stream: str) -> str:
    """The same in every export of a run, so that its scorecard and recordings agree."""
    began = next((record.time.isoformat() for record in log.read(stream=stream)), "")
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{stream} {began}"))
