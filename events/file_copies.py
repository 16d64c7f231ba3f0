"""Copies of an episode's world model, helpers and notes, as files for people to read."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from arc_common.private_files import make_private_folder, write_private
from events.log import DamagedLog, Log
from events.types import CodeRevised, HelpersRevised, NotesRevised, Record

_NAMES = {
    "code_revised": "world_model.py",
    "helpers_revised": "helpers.py",
    "notes_revised": "notes.md",
}
COPIED_KINDS = tuple(_NAMES)


def restore_copies(log: Log, stream: str) -> None:
    for kind in COPIED_KINDS:
        _copy_latest(log, stream, kind)


def update_copy(run: Path, record: Record) -> None:
    """The record must be in the log already."""
    with suppress(DamagedLog), Log(run) as log:
        _copy_latest(log, record.stream, record.event.kind)


def _copy_latest(log: Log, stream: str, kind: str) -> None:
    """A file that holds no revision of the log's is the user's work, so the copy goes beside it."""
    events = (record.event for record in log.read(stream=stream, kinds=[kind]))
    revisions = [
        (event.text if isinstance(event, NotesRevised) else event.source).encode()
        for event in events
        if isinstance(event, CodeRevised | HelpersRevised | NotesRevised)
    ]
    if not revisions:
        return
    folder = log.path.parent / quote(stream, safe="@")
    # The log alone is the truth, so a copy that cannot be written does not stop a game.
    with suppress(OSError):
        for file in (folder / _NAMES[kind], folder / f"latest_{_NAMES[kind]}"):
            found = file.read_bytes() if file.exists() else None
            if found == revisions[-1]:
                return
            if found is None or found in revisions:
                make_private_folder(folder)
                write_private(file, revisions[-1])
                return
