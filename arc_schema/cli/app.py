"""Puts the commands together, and turns errors into one line and an exit status."""

import sys
from importlib import import_module
from pathlib import Path

import structlog
from typer import Typer

from arc_common.errors import BadInput, Fault
from arc_common.terminal import printable

app = Typer(
    help="Play ARC-AGI-3 by writing its rules as a program, certifying it, and planning in it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    *("run", "resume", "fork", "replay", "score", "backtest", "plan", "tool", "mcp", "import_"),
    *("export", "view", "games", "doctor", "generate", "experiment", "compare", "status", "swap"),
    *("stop", "add", "retry"),
)
for name in _COMMANDS:
    app.command(name.rstrip("_"))(getattr(import_module(f"arc_schema.cli.{name}"), name))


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
            lambda _, __, line: printable(str(line)),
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
        print("error:", *map(printable, str(error).split()), file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
