"""The `doctor` command."""

from typing import Unpack

from typer import Exit

from arc_common.terminal import printable
from arc_schema.cli import options as o
from arc_schema.runs.options import RunOptions


@o.with_flags
def doctor(config: o.ConfigFile = None, **options: Unpack[RunOptions]) -> None:
    """Check games, keys, the sandbox and Ray for a run with these flags, at no cost."""
    from arc_schema.runs.api import configure
    from arc_schema.runs.doctor import examine

    healthy = True
    for finding in examine(configure(config, options)):
        line = f"{'ok' if finding.ok else 'FAILED':<6} {finding.subject}: {finding.detail}"
        print(printable(line), flush=True)
        healthy &= finding.ok
    raise Exit(0 if healthy else 1)
