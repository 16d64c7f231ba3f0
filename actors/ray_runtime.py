"""Starts Ray so that nothing leaves the machine, or joins a cluster."""

import logging
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from arc_common.errors import BadInput, Fault

_OBJECT_STORE_BYTES = 256 * 2**20
# Ray reads these once, as it is imported.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def ray_runtime(address: str | None = None) -> Iterator[None]:
    """A Ray that the caller has already started is used as it is, and left running."""
    os.environ.update(_QUIET)
    if not address:
        os.environ.update(_LOOPBACK_ONLY)
    import ray

    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        options: dict[str, Any]
        if address:
            _probe(address)
            options, variables = {"address": address}, dict[str, str]()
        else:
            options, variables = _embedded(stack)
        stack.callback(ray.shutdown)
        try:
            with _environment(variables):
                ray.init(**options, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:
            cause = " ".join(str(error).split())[:400]
            if address:
                raise BadInput(f"cannot join the Ray cluster at {address}: {cause}") from None
            raise Fault(f"Ray did not start: {cause}") from None
        yield


def private_home(folder: Path) -> dict[str, str]:
    """Variables for Ray's own processes. With this file in HOME they ask no cloud who they are."""
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    return {"HOME": str(folder), "TMPDIR": str(folder), **_QUIET, **_LOOPBACK_ONLY}


def _embedded(stack: ExitStack) -> tuple[dict[str, Any], dict[str, str]]:
    # Ray puts sockets deep in this folder, and their paths are limited to 107 bytes.
    short = len(tempfile.gettempdir()) <= 24
    temporary = tempfile.TemporaryDirectory("", "arc-", None if short else "/tmp", True)
    home = Path(stack.enter_context(temporary))
    # The process keeps its first token, so a later run in it must use the same.
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    options: dict[str, Any] = {
        "address": "local",
        "include_dashboard": False,
        "object_store_memory": _OBJECT_STORE_BYTES,
        "_temp_dir": str(home),
    }
    # At Ray's own niceness of 15, the actors all but stop whenever another program is busy.
    return options, private_home(home) | {"RAY_AUTH_MODE": "token", "RAY_worker_niceness": "0"}


def _probe(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    if address == "auto":
        return
    try:
        place = urlsplit(f"//{address}")
        if "/" in address or not place.port:
            raise ValueError("write HOST:PORT or auto, and run on one of the cluster's nodes")
        socket.create_connection((place.hostname, place.port), timeout=5).close()
    except (OSError, ValueError) as error:
        raise BadInput(f"no Ray cluster at {address}: {error}") from None


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in ("HOME", "TMPDIR") if name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
