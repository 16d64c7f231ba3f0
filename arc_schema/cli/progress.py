"""Shows each game's level, actions and phase on stderr: a live table, or plain lines when piped."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from arc_agent.progress import Progress
from arc_common.terminal import printable
from arc_schema.reports.table_printer import Cells, table_lines
from arc_schema.runs.supervision import ShowProgress

_QUIET_SECONDS = 30


def _cells(update: Progress) -> Cells:
    level = f"{min(update.level + 1, update.levels)}/{update.levels}" if update.levels else "-"
    return {
        "game": update.stream,
        "model": update.player.partition(":/")[0],
        "level": level,
        "actions": str(update.steps),
        "phase": update.phase,
    }


@contextmanager
def progress() -> Iterator[ShowProgress]:
    if not sys.stderr.isatty():
        yield _lines()
        return
    rows: dict[str, Progress] = {}
    console = Console(stderr=True)

    def table() -> Text:
        # If the rows do not fit the screen, those of ended episodes are left out.
        shown = sorted(rows.copy().values(), key=lambda row: row.ended)[: console.height - 3]
        lines = table_lines([*map(_cells, shown)], numeric=["actions"]) or ["starting"]
        return Text("\n".join(lines), no_wrap=True, overflow="ellipsis")

    with Live(get_renderable=table, console=console, transient=True, redirect_stdout=False):
        yield lambda update: rows.update({update.stream: update})


def _lines() -> ShowProgress:
    last: dict[str, tuple[str, float]] = {}

    def show(update: Progress) -> None:
        reached, now = _cells(update)["level"], time.monotonic()
        level, then = last.get(update.stream, ("-", now))
        if reached != level or update.ended or now - then > _QUIET_SECONDS:
            last[update.stream] = reached, now
            line = f"{update.stream}: level {reached}, {update.steps} actions, {update.phase}"
            print(printable(line, one_line=True), file=sys.stderr, flush=True)

    return show
