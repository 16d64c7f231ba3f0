"""The program of the sandboxes' fork server, and how each of its forks becomes a sandbox.

The server never sees a key, a game or the agent's code.
"""

import importlib
import os
import shutil
import sys
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

from arc_common.private_folders import private_folder
from arc_common.processes import fork_server
from arc_common.processes.forks import private_connections
from worldmodel.sandbox import confinement, extra_modules
from worldmodel.sandbox.server import serve
from worldmodel.sandbox.wire import Message

# Loaded beforehand, since some need system libraries that a sandbox cannot read.
_PRELOADED = (
    *("bisect", "copy", "decimal", "fractions", "hashlib", "pprint", "random", "re", "statistics"),
    *("string", "textwrap", "numpy.random", "numpy.ma", "numpy.fft", "numpy.linalg"),
    "llvmlite.binding",
)
# The tuned search imports these when it first needs them.
_COMPILER = extra_modules.locations(["numba", "llvmlite"])


def main() -> None:
    for name in _PRELOADED:
        importlib.import_module(name)
    sys.path[:] = [path for path in sys.path if _is_standard(path)]
    with private_folder() as home:
        fork_server.serve(
            partial(_become_sandbox, home),
            lambda pid: shutil.rmtree(home / str(pid), ignore_errors=True),
        )


def _is_standard(path: str) -> bool:
    inside = Path(path).is_relative_to(sysconfig.get_path("stdlib"))
    return inside and not path.endswith("-packages")


def _become_sandbox(home: Path, settings: Message, connection: int) -> None:
    # The server has few descriptors, and the one that locks `home` is among them.
    os.closerange(3, connection)
    os.closerange(connection + 1, 64)
    scratch = home / str(os.getpid())
    scratch.mkdir()
    os.chdir(scratch)
    os.environ["TMPDIR"] = os.environ["NUMBA_CACHE_DIR"] = tempfile.tempdir = str(scratch)
    confinement.limit_resources(settings["memory_bytes"])
    modules = extra_modules.allow(_COMPILER | settings["modules"])
    try:
        if settings["confined"]:
            confinement.confine(scratch, modules)
    except OSError as error:
        print(f"The sandbox could not be confined: {error}", flush=True)
        return

    private_connections.add(os.fdopen(connection, "rb", buffering=0))
    serve(connection, os.dup(1), settings["memory_bytes"])


if __name__ == "__main__":
    main()
