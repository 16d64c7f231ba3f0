"""The `view` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def view(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or an experiment's.")],
    compare: Annotated[
        Path | None, Option(metavar="RUN2", help="A second run, to compare game by game.")
    ] = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="On 127.0.0.1. By default 7676, or a free one if taken."),
    ] = None,
    static: Annotated[
        Path | None, Option(metavar="DIR", help="Write pages that open from disk; serve nothing.")
    ] = None,
) -> None:
    """Watch a run or an experiment in the browser, live or finished."""
    from arc_schema.viewer.waiting import wait_to_begin

    for folder in filter(None, (run, compare)):
        wait_to_begin(folder)
    if static:
        from arc_schema.viewer.static import write_static

        print(write_static(run, static, compare))
    else:
        from arc_schema.viewer.server import serve

        serve(run, compare, port)
