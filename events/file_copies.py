"""Copies of an episode's world model and notes, as files for people to read."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from events.folds.theory import Theory
from events.types import Record

COPIED_KINDS = ("code_revised", "notes_revised")


def write_copies(run: Path, theory: Theory) -> None:
    _write(run, theory.stream, "world_model.py", theory.source or "")
    _write(run, theory.stream, "notes.md", theory.notes)


def update_copy(run: Path, record: Record) -> None:
    if record.event.kind == "code_revised":
        _write(run, record.stream, "world_model.py", record.event.source)
    elif record.event.kind == "notes_revised":
        _write(run, record.stream, "notes.md", record.event.text)


def _write(run: Path, stream: str, name: str, text: str) -> None:
    file = run / quote(stream, safe="@") / name
    # The log alone is the truth, so a copy that cannot be written does not stop a game.
    with suppress(OSError):
        if text or file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_text(text, "utf-8")
