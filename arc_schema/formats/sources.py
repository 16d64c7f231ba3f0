"""Tells what a file holds, and reads files of plays as the records of one run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from arc_common.errors import BadInput
from arc_common.files import read_json
from arc_common.json_lines import read_lines
from arc_games.catalogue import local_games
from arc_schema.formats.action_lists import files_in, is_run_file, read_action_list
from arc_schema.formats.event_lines import is_event_line
from arc_schema.formats.recordings import ActionsOnly, read_recording
from arc_schema.formats.schema_traces import read_trace
from arc_schema.formats.scorecards import is_scorecard
from arc_schema.formats.transcripts import Transcript, transcribe
from events import types as e
from events.log import LOG_NAME
from events.values import GameInfo, Policy
from scoring.baselines import Baselines, with_baselines

Shape = Literal["run", "events", "trace", "scorecard", "run file", "recording"]
IMPORTED = Policy(gate="none", stop_on_miss=False, legality=False, imported=True)


def paths_of(sources: Iterable[str | Path]) -> list[Path]:
    """A folder that is no run stands for the files in it."""
    paths = []
    for path in map(Path, sources):
        found = files_in(path) if path.is_dir() and not (path / LOG_NAME).exists() else [path]
        if not found:
            raise BadInput(f"{path}: not a run: it has no {LOG_NAME}, nor a .json or .jsonl file")
        paths += found
    return paths


def shape_of(path: Path) -> Shape:
    if path.is_dir() or path.name == LOG_NAME:
        return "run"
    if path.exists() and not path.is_file():
        raise BadInput(f"{path}: a pipe cannot be read twice; save it as a file")
    if is_run_file(path):
        return "scorecard" if is_scorecard(read_json(path)) else "run file"
    _, first = next(read_lines(path), (0, {}))
    if is_event_line(first):
        return "events"
    return "trace" if "kind" in first else "recording"


def read_plays(
    files: Sequence[Path], baselines: Baselines, games_dir: str | None, frames: bool = True
) -> Iterator[e.Record]:
    """Each play is an episode. Plays of one game are its attempts, in the order given."""
    now = datetime.now(UTC)
    packages = {"arc-schema": version("arc-schema")}
    config = {"imported": [file.name for file in files]}
    yield e.Record(e.RUN_STREAM, 1, now, None, e.RunStarted(config=config, packages=packages))
    local = local_games(None) | (local_games(games_dir) if games_dir else {})
    attempts = Counter[str]()
    for file in files:
        for transcript in _transcripts(file, games_dir, frames):
            source = local.get(transcript.game.game_id)
            # Only a file that was played here is known to come from this source of its game.
            played = {"digest": transcript.game.digest}
            known = source.info.model_copy(update=played) if source else transcript.game
            game = with_baselines(known, baselines)
            attempts[game.game_id] += 1
            yield from _episode(transcript, game, attempts[game.game_id], now)


def _transcripts(file: Path, games_dir: str | None, frames: bool) -> list[Transcript]:
    shape = shape_of(file)
    if shape == "trace":
        return read_trace(file)
    if shape == "run file":
        return [_played(file, games_dir)]
    try:
        return [transcribe(play) for play in read_recording(file, frames)]
    except ActionsOnly:
        return [_played(file, games_dir)]


def _played(file: Path, games_dir: str | None) -> Transcript:
    # Slow to import, and most files do not need them.
    from arc_games.local import play_actions
    from configs.loading import variable

    recorded = read_action_list(file)
    folder = games_dir or variable("ENVIRONMENTS_DIR")
    try:
        game, steps = play_actions(
            recorded, None if recorded.game_id in local_games(None) else folder
        )
    except BadInput as error:
        raise BadInput(
            f"{file} holds only actions, so its game is needed: name a folder that has "
            f"{recorded.game_id!r} with --games-dir ({error})"
        ) from None
    return Transcript(game, events=[(None, step) for step in steps])


def _episode(
    transcript: Transcript, game: GameInfo, attempt: int, now: datetime
) -> Iterator[e.Record]:
    won = any(isinstance(event, e.Step) and event.state == "WIN" for _, event in transcript.events)
    start = e.EpisodeStarted(game=game, attempt=attempt, model=transcript.model, policy=IMPORTED)
    end = e.EpisodeEnded.because("recording_ended", transcript.last_words)
    if won:
        end = e.EpisodeEnded.because("won")
    events = [(None, start), *transcript.events, (None, end)]
    stream = e.stream_name(game.game_id, attempt)
    time = next((time for time, _ in events if time), now)
    for number, (recorded, event) in enumerate(events, 1):
        time = recorded or time
        yield e.Record(
            stream, number, time if time.tzinfo else time.replace(tzinfo=UTC), None, event
        )
