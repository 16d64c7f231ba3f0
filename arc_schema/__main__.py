"""The `arc-schema` command."""

import os
import signal
import sys
from pathlib import Path

from arc_common.packages import ROOT


def main() -> None:
    # The working folder goes last, so that plug-ins in it are found and hide none of our packages.
    here = str(Path.cwd())
    sys.path[:] = [*(folder for folder in sys.path if folder not in ("", here)), here]
    if Path(here) == ROOT:
        sys.path.insert(0, here)
    # An MCP server cannot unwind, since one of its threads waits for input.
    if sys.argv[1:2] != ["mcp"]:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # An agent calls `tool` hundreds of times, so that command avoids the slow imports.
        if sys.argv[1:2] == ["tool"]:
            from arc_schema.cli.tool import tool as command
        else:
            from arc_schema.cli.app import main as command
        command()
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(1)


if __name__ == "__main__":
    main()
