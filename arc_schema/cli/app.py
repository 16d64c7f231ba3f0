"""Puts the commands together, and turns errors into one line and an exit status."""

import sys
from pathlib import Path

import structlog
from typer import Typer

from arc_common.errors import BadInput, Fault
from arc_schema.cli import (
    comparing,
    experiment,
    formats,
    generating,
    running,
    steering,
    world_models,
)

app = Typer(
    help="Play ARC-AGI-3 by writing its rules as a program, certifying it, and planning in it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(running.run, running.resume, running.fork, running.replay, formats.score),
    *(world_models.backtest, world_models.plan, running.tool, running.mcp),
    *(formats.import_, formats.export, formats.view, running.games, running.doctor),
    generating.generate,
    *(experiment.experiment, comparing.compare),
    *(steering.status, steering.swap, steering.stop, steering.add, steering.retry),
):
    app.command(command.__name__.rstrip("_"))(command)


def main() -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.format_exc_info,
            structlog.dev.ConsoleRenderer(
                colors=False,
                exception_formatter=structlog.dev.plain_traceback,
                pad_level=False,
                pad_event_to=0,
            ),
        ],
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    # Plug-ins in the working directory can be named by their import path.
    sys.path.append(str(Path.cwd()))
    try:
        app(prog_name="arc-schema")
    except (BadInput, Fault, OSError) as error:
        if isinstance(error, BrokenPipeError):
            raise
        print("error:", *str(error).split(), file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
