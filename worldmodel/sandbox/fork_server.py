"""Forks sandboxes. They share its loaded libraries, so each costs milliseconds and little memory.

It starts with an empty environment and never sees a key, a game or the agent's code. When its
host's socket closes, it kills every sandbox and removes their files.
"""

import faulthandler
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from worldmodel.sandbox import confinement, extra_modules
from worldmodel.sandbox.server import serve

# Loaded beforehand, since some need system libraries that a sandbox cannot read.
_PRELOADED = (
    *("bisect", "copy", "decimal", "fractions", "hashlib", "pprint", "random", "re", "statistics"),
    *("string", "tempfile", "textwrap", "numpy.random", "numpy.ma", "numpy.fft", "numpy.linalg"),
)


def main(control: socket.socket, home: Path) -> None:
    for name in _PRELOADED:
        importlib.import_module(name)
    sys.path[:] = [path for path in sys.path if _is_standard(path)]
    gc.freeze()
    children: set[int] = set()
    try:
        while (received := socket.recv_fds(control, 2**16, 1))[0]:
            request, descriptors = json.loads(received[0]), received[1]
            if "end" in request:
                _end(pid := request["end"], home)
                children.discard(pid)
            else:
                if (pid := os.fork()) == 0:
                    control.close()
                    _become_sandbox(descriptors[0], home, request)
                os.setpgid(pid, pid)
                children.add(pid)
                os.close(descriptors[0])
            control.sendall(str(pid).encode())
    finally:
        for pid in children:
            _end(pid, home)
        shutil.rmtree(home, ignore_errors=True)


def _is_standard(path: str) -> bool:
    inside = Path(path).is_relative_to(sysconfig.get_path("stdlib"))
    return inside and not path.endswith("-packages")


def _end(pid: int, home: Path) -> None:
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    shutil.rmtree(home / str(pid), ignore_errors=True)
    for suffix in ("stack", "printed"):
        (home / f"{pid}.{suffix}").unlink(missing_ok=True)


def _become_sandbox(descriptor: int, home: Path, request: dict[str, Any]) -> None:
    try:
        scratch = home / str(os.getpid())
        scratch.mkdir()
        os.chdir(scratch)
        os.environ["TMPDIR"] = str(scratch)
        # Where the host reads the line at which a sandbox hung or crashed, and its output so far.
        with (
            (home / f"{os.getpid()}.stack").open("w") as stack,
            (home / f"{os.getpid()}.printed").open("a") as printed,
        ):
            faulthandler.enable(stack)
            faulthandler.register(signal.SIGUSR1, stack)
            confinement.limit_resources(request["memory_bytes"])
            modules = extra_modules.allow(request["modules"])
            if request["confined"]:
                confinement.confine(scratch, modules)
            serve(descriptor, printed.fileno(), request["memory_bytes"])
    except OSError as error:
        os.write(2, f"sandbox: {error}\n".encode())
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
