"""Makes a run from files: recordings, Schema's traces, lists of actions, or exported events."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import batched
from pathlib import Path

from arc_common.errors import BadInput
from arc_common.outputs import refuse_existing, staged
from arc_schema.formats.event_lines import read_event_lines
from arc_schema.formats.sources import paths_of, read_plays, shape_of
from events import types as e
from events.log import LOG_NAME, LogWriter
from scoring.baselines import Baselines, read_baselines, with_baselines


def import_files(
    files: Iterable[str | Path],
    output: str | Path,
    baselines: str | Path | None = None,
    games_dir: str | Path | None = None,
) -> Path:
    """Return the new run's folder. If any file is refused, nothing is written."""
    paths = paths_of([files] if isinstance(files, str | Path) else files)
    known = read_baselines(Path(baselines)) if baselines else {}
    records = _records(paths, known, str(games_dir) if games_dir else None)
    with staged(Path(output)) as scratch:
        refuse_existing(Path(output) / LOG_NAME, Path(output) / f"{LOG_NAME}-wal")
        with LogWriter(scratch) as log:
            for batch in batched(records, 2000):
                log.append(batch)
    return Path(output)


def _records(paths: list[Path], baselines: Baselines, games_dir: str | None) -> Iterator[e.Record]:
    if not paths:
        raise BadInput("nothing to import: name a file")
    for path in paths:
        shape = shape_of(path)
        if shape == "run":
            raise BadInput(f"{path} is a run already; name the files to import")
        if shape == "scorecard":
            raise BadInput(f"{path} is a scorecard, which has no steps to import; use `score`")
        if shape == "events" and len(paths) > 1:
            raise BadInput(f"{path} holds the events of a whole run; import it alone")
        if shape == "events":
            return (_rebased(record, baselines) for record in read_event_lines(path))
    return read_plays(paths, baselines, games_dir)


def _rebased(record: e.Record, baselines: Baselines) -> e.Record:
    match event := record.event:
        case e.EpisodeStarted():
            event = event.model_copy(update={"game": with_baselines(event.game, baselines)})
        case e.RunStarted():
            games = tuple(with_baselines(game, baselines) for game in event.games)
            event = event.model_copy(update={"games": games})
    return replace(record, event=event)
