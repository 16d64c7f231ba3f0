"""Starts Ray so that nothing leaves the machine, or joins a cluster."""

import logging
import os
import secrets
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

from actors.ray_processes import do_nothing, own_processes
from arc_common.errors import BadInput, Fault
from arc_common.private_folders import private_folder

_OBJECT_STORE_BYTES = 256 * 2**20
_SOCKET_IN_HOME = "ray/session_2000-01-01_00-00-00_000000_4194304/sockets/plasma_store"
# Ray reads these once, as it is imported.
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # That handler takes SIGTERM for a crash.
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",
}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# These hold for a Ray of our own, unless the user has set them.
_EMBEDDED_DEFAULTS = {
    # At Ray's own niceness of 15, the actors all but stop whenever another program is busy.
    "RAY_worker_niceness": "0",
    # When memory is short, Ray would kill our small actors, and tell the kernel to take them
    # first, whichever program holds it.
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_worker_oom_score_adjustment": "0",
    # No agent is there to take the metrics.
    "RAY_enable_metrics_collection": "0",
    # The actors then stay in the process group that ends with the driver.
    "RAY_process_group_cleanup_enabled": "0",
}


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
    with ExitStack() as stack, ExitStack() as starting:
        # Ray's own handler would exit at once, with no episode stopped.
        _replace(starting, ray._private.utils, "set_sigterm_handler", do_nothing)
        if address:
            _probe(address)
        options = {"address": address} if address else _embedded(stack, starting)
        stack.callback(ray.shutdown)
        try:
            ray.init(**options, logging_level=logging.ERROR, log_to_driver=False)
        except Exception as error:
            cause = " ".join(str(error).split())[:400]
            if address:
                raise BadInput(f"cannot join the Ray cluster at {address}: {cause}") from None
            raise Fault(f"Ray did not start: {cause}") from None
        starting.close()
        yield


def private_home(stack: ExitStack) -> dict[str, str]:
    """Return variables for Ray's own processes, whose folder lasts as long as the stack.

    Ray opens each folder that it uses to all users, so it is given one inside the private one.
    """
    home = stack.enter_context(private_folder(room=len(_SOCKET_IN_HOME)))
    # With this file in HOME, they ask no cloud who they are.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    folders = dict.fromkeys(("HOME", "TMPDIR", "RAY_TMPDIR"), str(home))
    return folders | _QUIET | _LOOPBACK_ONLY


def _embedded(stack: ExitStack, starting: ExitStack) -> dict[str, Any]:
    """What only the start needs is undone with `starting`, and the rest with `stack`."""
    variables = private_home(stack)
    for replacement in stack.enter_context(own_processes()):
        _replace(starting, *replacement)
    # The process keeps its first token, so a later run in it must use the same.
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    os.environ["RAY_AUTH_MODE"] = "token"
    defaults = {name: os.environ.get(name, value) for name, value in _EMBEDDED_DEFAULTS.items()}
    starting.enter_context(_environment(defaults | variables))
    return {
        "address": "local",
        "include_dashboard": False,
        "object_store_memory": _OBJECT_STORE_BYTES,
        "_temp_dir": f"{variables['HOME']}/ray",
    }


def _replace(stack: ExitStack, owner: object, name: str, value: object) -> None:
    stack.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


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
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
