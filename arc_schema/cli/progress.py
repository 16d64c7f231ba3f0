"""Shows each game's level, actions and phase on stderr: a live table, or plain lines when piped."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from arc_agent.progress import Progress
from arc_schema.runs.supervision import ShowProgress

_QUIET_SECONDS = 30


class _Row(NamedTuple):
    game: str
    model: str
    level: str
    actions: int
    phase: str

    @classmethod
    def of(cls, update: Progress) -> "_Row":
        level = f"{min(update.level + 1, update.levels)}/{update.levels}" if update.levels else "-"
        return cls(
            update.stream, update.player.partition(":/")[0], level, update.steps, update.phase
        )


@contextmanager
def progress() -> Iterator[ShowProgress]:
    if not sys.stderr.isatty():
        yield _lines()
        return
    rows: dict[str, Progress] = {}
    console = Console(stderr=True)

    def table() -> Table:
        shown = Table(*_Row._fields, box=None, caption=None if rows else "starting")
        # If the rows do not fit the screen, those of ended episodes are left out.
        for row in sorted(rows.copy().values(), key=lambda row: row.ended)[: console.height - 3]:
            shown.add_row(*(Text(str(cell)) for cell in _Row.of(row)))
        return shown

    with Live(get_renderable=table, console=console, transient=True, redirect_stdout=False):
        yield lambda update: rows.update({update.stream: update})


def _lines() -> ShowProgress:
    last: dict[str, tuple[str, float]] = {}

    def show(update: Progress) -> None:
        row, now = _Row.of(update), time.monotonic()
        level, then = last.get(row.game, ("-", now))
        if row.level != level or update.ended or now - then > _QUIET_SECONDS:
            last[row.game] = row.level, now
            line = f"{row.game}: level {row.level}, {row.actions} actions, {row.phase}"
            print(line, file=sys.stderr, flush=True)

    return show
